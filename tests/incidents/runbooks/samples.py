"""Invented runbooks."""

RESTART = """\
1. Pause the pooler:
   ```sh
   # on both hosts
   psql -p 6432 pgbouncer -c 'PAUSE ledger' && rm -f /tmp/*.lock /run/*.pid
   ```
2. Terminate the sessions that are `idle in transaction`."""

LEDGER = f"""\
Holds every payment.

## LedgerTooManyConnections

### Symptoms

Apps log `FATAL: remaining connection slots are reserved`.

### Mitigation

{RESTART}

## The disk is filling with write-ahead log

An inactive replication slot keeps old segments. Drop the slot:

```sql
select pg_drop_replication_slot('cdc');
```"""

FILE = f"---\nservice: ledger-db\ntags: [postgres]\n---\n# Ledger database\n\n{LEDGER}\n"

CRASHING = """\
# KubePodCrashLooping

## Meaning
A container keeps restarting.

## Impact
Usually none while other replicas are up.

## Mitigation
If it began with a rollout, run `kubectl rollout undo`. Do not delete the volume.
"""

CONTENTS = "# Runbooks\n\n- [Ledger](ledger/index.md)\n- [Crashes](KubePodCrashLooping.md)\n"


def write(caller, **fields):
    ledger = {"title": "Ledger database", "text": LEDGER, "services": ["ledger-db"]}
    return caller.post("/api/v1/runbooks/", ledger | fields)


def listed(caller, **filters):
    return caller.get("/api/v1/runbooks/", **filters)["results"]


def text_of(caller, label):
    return caller.get(f"/api/v1/runbooks/{label}/")["text"]
