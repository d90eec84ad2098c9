"""The words of operations that the judge knows: short forms, synonyms and opposites."""

import re

from memory.search.ranking.words import STOP_WORDS, stem


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_SHORT_FORMS = dict(
    entry.strip().split("=")
    for entry in """
    2fa=two-factor authentication, acl=access control list, admin=administrator,
    alb=application load balancer, app=application, asg=auto scaling group, auth=authentication,
    authn=authentication, authz=authorization, avg=average, az=availability zone,
    ca=certificate authority, cdn=content delivery network, cert=certificate, cfg=configuration,
    ci=continuous integration, config=configuration, conn=connection, cred=credential, db=database,
    dep=dependency, deps=dependencies, dev=development, dir=directory, dlq=dead-letter queue,
    dr=disaster recovery, e2e=end-to-end, env=environment, fd=file descriptor, fk=foreign key,
    gc=garbage collection, ha=high availability, hpa=horizontal pod autoscaler, idx=index,
    img=image, infra=infrastructure, jvm=Java virtual machine, jwt=JSON web token, k8s=Kubernetes,
    lb=load balancer, max=maximum, mem=memory, mfa=multi-factor authentication, mr=merge request,
    msg=message, ns=namespace, oom=out of memory, oomkilled=killed for running out of memory,
    param=parameter, pdb=pod disruption budget, pg=PostgreSQL, pk=primary key, pkg=package,
    postgres=PostgreSQL, pr=pull request, prd=production, preprod=pre-production, prod=production,
    pv=persistent volume, pvc=persistent volume claim, rbac=role-based access control,
    repo=repository, req=request, resp=response, sg=security group, sla=service level agreement,
    slo=service level objective, sre=site reliability engineering, sso=single sign-on, stg=staging,
    svc=service, ttl=time to live, tx=transaction, txn=transaction, tz=time zone, var=variable,
    vm=virtual machine, vpc=virtual private cloud, waf=web application firewall,
    wal=write-ahead log, w/o=without
    """.split(",")  # noqa: SIM905
)
_SHORT_FORM = re.compile(r"(?<![\w./#=-])(w/o|[a-z\d]+)(?![\w/=]|[.-]\w)", re.IGNORECASE)


def spell_out(text: str) -> str:
    def long_form(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in _SHORT_FORMS:
            return _SHORT_FORMS[word]
        if found[0].endswith("s") and word[:-1] in _SHORT_FORMS and word not in STOP_WORDS:
            return f"{_SHORT_FORMS[word[:-1]]}s"
        return found[0]

    text = re.sub(r"\b(?:can't|cannot)\b", "can not", text, flags=re.IGNORECASE)
    text = re.sub(r"\bwon't\b", "will not", text, flags=re.IGNORECASE)
    return _SHORT_FORM.sub(long_form, re.sub(r"n't\b", " not", text))


_SYNONYMS = """
    limit cap capped maximum restrict restriction throttle ceiling quota most
    minimum least
    keep kept retain retention store live located reside held hosted
    own owner ownership responsible maintain belongs
    require need mandatory
    start begin launch kick
    stop halt shut
    restart bounce reboot recycle
    deploy deployment ship release rollout
    flush purge clear
    delete remove wipe erase
    increase raise bump
    decrease lower reduce
    upgrade update
    freeze frozen
    run ran execute
    build built rebuilt
    write written wrote
    send sent
    take taken took
    fire trigger
    allow permit accept
    expire expiry expiration
    listen serve exposed
"""
SYNONYM_OF = {
    stem(word): stem(group.split()[0]) for group in _SYNONYMS.split("\n") for word in group.split()
}

# A word that denies another: "disabled" is read as "not enabled".
DENIAL_OF = {
    stem(denial): stem(word)
    for word, denials in {
        "enable": "disable off uncheck untick unchecked deactivate inactive false",
        "safe": "unsafe dangerous",
        "allow": "forbidden forbid prohibited disallow banned reject",
        "include": "exclude omit",
        "honour": "ignore",
        "require": "optional unnecessary",
        "support": "unsupported",
        "encrypt": "unencrypted plaintext",
        "synchronous": "asynchronous async",
        "automatic": "manual",
        "public": "private",
        "limit": "unlimited uncapped unbounded",
    }.items()
    for denial in denials.split()
}
SYNONYM_OF |= dict.fromkeys(stems("true checked ticked activate"), stem("enable"))
SYNONYM_OF |= dict.fromkeys(stems("honor respect obey"), stem("honour"))

NEGATIONS = frozenset({"not", "no", "never", "without", "none", "nothing", "neither", "avoid"})
FILLER = stems(
    """always currently now set configured use using used get got go goes make sure ensure leave
    stay remain turned switched up out every all only value should done finish complete please per
    default actually really"""
)
