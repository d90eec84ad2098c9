from accounts.actor import Actor
from accounts.log.entries import record
from accounts.log.events import Event
from foundation.downloads import Download, Writer, download


def logged_download(actor: Actor, what: str, name: str, media_type: str, write: Writer) -> Download:
    """`what` is for the administration log, which is told once the file has been written."""
    file = download(name, media_type, write)
    record(actor, Event.EXPORTED, what)
    return file
