"""Where each program takes a password without saying so in the flag's name."""

from .rules import words

# The groups are the password. Arguments are joined by a line break, so "-p\n" takes the next one.
_PASSWORD = r"(.+)"
_OPTIONS = {
    "mysql mysqldump mysqladmin mysqlsh mysqlimport mysqlcheck mysqlbinlog mysqlpump mariadb "
    "mariadb-dump mariadb-admin xtrabackup mariabackup 7z 7za 7zz rar unrar": rf"-p{_PASSWORD}",
    "redis-cli valkey-cli keydb-cli redis-benchmark": rf"-a\n?{_PASSWORD}",
    "sshpass": rf"-p\n?{_PASSWORD}",
    "login mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh "
    "rabbitmqadmin cypher-shell couchbase-cli cbq mydumper myloader beeline rdesktop "
    "racadm influx psexec hdbsql twine useradd usermod certutil": (
        rf"-p(?:[\n=]|(?=.*[A-Z\d])){_PASSWORD}"
    ),
    "sqlcmd osql isql tsql bcp mosquitto_pub mosquitto_sub ipmitool zip unzip": (
        rf"-P\n?{_PASSWORD}"
    ),
    "ldapsearch ldapmodify ldapadd ldapwhoami ldapdelete": rf"-w\n?{_PASSWORD}",
    "ldappasswd slappasswd": rf"-[was]\n{_PASSWORD}",
    "nodetool plink pscp putty": rf"-pw\n{_PASSWORD}",
    "ssh-keygen": rf"-[NP]\n{_PASSWORD}",
    "openssl": rf"-(?:pass\w*\npass:|[kK]\n){_PASSWORD}",
    "snmpwalk snmpget snmpset snmpbulkwalk": rf"-[cAX]\n?{_PASSWORD}",
    "smbclient rpcclient": rf"(?:-U\n?|--user[\n=])[^%\n]*%{_PASSWORD}",
    "curl wget http https xh etcdctl": (
        r"(?:-[a-zA-Z]{0,4}u\n?|-[Ua]\n|--(?:proxy-user|user|auth)[\n=])"
        rf"(?:[^:\n]*:{_PASSWORD}|([\w-]{{16,}}):$)"
    ),
    "lftp": rf"-u\n[^,\n]*,{_PASSWORD}",
    "ab": rf"-A\n[^:\n]*:{_PASSWORD}",
    "rabbitmqctl": rf"(?:add_user|change_password|authenticate_user)\n.+\n{_PASSWORD}",
    "htpasswd": rf"-(?=\w*b)(?:\w*n\w*\n.+|\w+\n.+\n.+)\n{_PASSWORD}",
    "mosquitto_passwd": rf"-b\n.+\n.+\n{_PASSWORD}",
    "mc": rf"(?:(?:set|add)\n.+\nhttps?://.+|user\nadd\n.+)\n.+\n{_PASSWORD}",
    "net": rf"(?:user\n[^/\n].*|/u(?:ser)?:.+|\\\\.+)\n(?!/){_PASSWORD}",
    "schtasks signtool cmdkey xfreerdp": rf"(?i:/(?:rp|p|pass))[\n:]{_PASSWORD}",
    "doctl codecov": rf"-t\n{_PASSWORD}",
    "gitlab-runner": rf"-r\n{_PASSWORD}",
    "nuget": rf"-k\n{_PASSWORD}",
    "db2": rf"(?i:user\n.+\nusing)\n{_PASSWORD}",
    "wpa_passphrase": rf"wpa_passphrase\n.+\n{_PASSWORD}",
    "ConvertTo-SecureString": (
        rf"(?:ConvertTo-SecureString(?:\n-(?:AsPlainText|Force))*|-String)\n(?!-){_PASSWORD}"
    ),
}
OPTIONS = {name: option for names, option in _OPTIONS.items() for name in names.split()}

# Any other program, once it has been given a user, if the value looks the part.
AFTER_A_USER = rf"-(?:[pPw]|pw)\n{_PASSWORD}"

# These take "-p" for something else, and a database's name among their arguments is no command.
OTHERS = words(
    "find ls mkdir cp mv rm tar grep chown chmod du ps lsof systemctl journalctl service apt "
    "apt-get yum dnf brew pip npm git make ss netstat nmap pgrep pidof top strace psql pg_dump "
    "scp rsync nc"
)
# These do the same until they are told to run something.
RUNNERS = words("docker podman nerdctl kubectl oc helm docker-compose ssh az cf skopeo")
RUNNING = words("exec run debug rsh -- ssh")
