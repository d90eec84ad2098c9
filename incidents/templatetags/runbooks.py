from django import template
from django.utils.safestring import SafeString

from incidents.runbooks.markup import as_html
from incidents.runbooks.replies import RunbookMatch
from memory.text.runbooks import title_of

register = template.Library()


@register.simple_tag
def runbook_excerpt(match: RunbookMatch) -> SafeString:
    return as_html(match.text, base=match.source_url, page=match.page.partition("#")[0], top_rank=3)


register.filter("runbook_title", title_of)
