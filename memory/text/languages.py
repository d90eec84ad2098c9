"""What the parts of a write-up are called in languages other than English."""

# These may precede a colon anywhere. A word that means something else in English, such as the
# French "correction", is left out or listed with the words that always follow it.
_LABELS: dict[str, dict[str, str]] = {
    "de": {
        "title": r"titel",
        "problem": r"störung|vorfall",
        "symptom": r"symptome|fehlerbild|auswirkung(?:en)?",
        "ruled_out": r"ausgeschlossen|erfolglos versucht",
        "hypothesis": r"vermutung|verdacht|(?:mögliche|vermutete) ursachen?",
        "next_step": r"nächste schritte|folgemaßnahmen",
        "root_cause": r"(?:grund|haupt|fehler)?ursachen?",
        "fix": r"(?:fehler)?behebung|lösung|abhilfe|sofortmaßnahmen?|behoben durch",
    },
    "es": {
        "title": r"título",
        "problem": r"problema|incidente|incidencia",
        "symptom": r"s[íi]ntomas?|impacto",
        "ruled_out": r"descartad[oa]s?",
        "hypothesis": r"hipótesis|sospecha|(?:posible causa|causa probable)",
        "next_step": r"(?:próximos|siguientes) pasos|prevención|solución propuesta",
        "root_cause": r"causas?(?: ra[íi]z| principal)?|diagnóstico",
        "fix": r"soluci(?:[óo]n|ones)(?: aplicadas?| temporal| definitiva)?|resolución"
        r"|mitigación|arreglo",
    },
    "pt": {
        "hypothesis": r"hipótese|suspeita|causa provável",
        "next_step": r"próximos passos|prevenção|solução proposta",
        "fix": r"(?:solu|corre)ç(?:ão|ões)(?: aplicadas?| temporária| definitiva)?|resolução"
        r"|mitigação",
    },
    "fr": {
        "title": r"titre",
        "problem": r"problème|panne",
        "symptom": r"symptômes?|constat",
        "ruled_out": r"écarté(?:e?s)?|pistes? écartées?|fausses? pistes?",
        "hypothesis": r"hypothèses?|cause (?:probable|possible)",
        "next_step": r"prochaines étapes|prévention|solution proposée",
        "root_cause": r"causes? (?:racines?|premières?|profondes?|principales?)",
        "fix": r"résolution|correctifs?|contournement|remédiation"
        r"|(?:correction|solution)s? (?:apportée|appliquée)s?",
    },
    "ru": {
        "title": r"заголовок",
        "problem": r"проблема|инцидент",
        "symptom": r"симптомы?|влияние|последствия",
        "ruled_out": r"исключено|исключили|(?:что )?не помогло",
        "hypothesis": r"гипотез[аы]|(?:возможная|вероятная) причина",
        "next_step": r"(?:следующие|дальнейшие) шаги",
        "root_cause": r"(?:корневая |основная |перво)?причин[аы]",
        "fix": r"решение|исправление|устранение|что помогло",
    },
    "zh": {
        "title": r"标题",
        "problem": r"问题|問題|故障",
        "symptom": r"(?:故障|问题)?(?:症状|现象)|症狀|現象|影响(?:范围)?",
        "ruled_out": r"已?排除",
        "hypothesis": r"假设|可能的?原因",
        "next_step": r"下一步|后续(?:计划|工作|改进)|(?:改进|预防)措施",
        "root_cause": r"(?:根本|直接|故障|问题)?原因(?:分析)?|根因(?:分析)?",
        "fix": r"(?:修复|修復|解决|解決)(?:方案|方法|办法|措施)?|处理(?:方法|方式|措施)|临时方案",
    },
    "ja": {
        "title": r"タイトル|件名",
        "symptom": r"(?:発生)?事象|影響(?:範囲)?",
        "ruled_out": r"除外",
        "hypothesis": r"仮説|推定原因",
        "next_step": r"再発防止策?|今後の(?:対応|対策)",
        "root_cause": r"(?:発生|障害の?)原因",
        "fix": r"解決策|回避策|(?:暫定|恒久)?(?:対処|対応)(?:内容|方法|法)?|復旧(?:方法|対応|手順)",
    },
    "ko": {
        "title": r"제목",
        "problem": r"문제|장애",
        "symptom": r"(?:장애 ?)?(?:증상|현상)|영향(?: ?범위)?",
        "ruled_out": r"배제",
        "hypothesis": r"가설|추정 ?원인",
        "next_step": r"재발 ?방지(?: ?대책|책)?|후속 ?조치",
        "root_cause": r"(?:(?:근본|장애|발생) ?)?원인(?: ?분석)?",
        "fix": r"해결(?: ?(?:방법|방안|과정)|책)?|(?:임시 ?)?조치(?: ?(?:내용|사항))?",
    },
}

# These count only on a line of their own.
_HEADINGS: dict[str, dict[str, str]] = {
    "de": {
        "symptom": r"(?:problem|fehler)beschreibung|das problem|was ist passiert",
        "root_cause": r"ursachenanalyse|warum (?:ist )?(?:es|das) passiert(?: ist)?",
        "fix": r"wiederherstellung|(?:ergriffene|durchgeführte) maßnahmen",
        "next_step": r"offene (?:punkte|aufgaben)|(?:verbesserungs|präventiv)maßnahmen",
        "gotcha": r"erkenntnisse|was wir gelernt haben",
        "summary": r"zusammenfassung|überblick|kurzfassung|beschreibung",
        "timeline": r"zeitleiste|(?:zeitlicher )?(?:ablauf|verlauf)|chronologie",
        "review": r"was (?:lief (?:gut|schlecht)|(?:gut|schlecht) lief)|anhang",
        "date": r"datum",
        "began": r"beginn",
        "ended": r"ende|behoben am",
        "duration": r"dauer|ausfallzeit",
        "service": r"(?:betroffener? )?dienste?",
    },
    "es": {
        "symptom": r"(?:el |descripción del )?problema|qué (?:pasó|ocurrió|sucedió)",
        "root_cause": r"análisis de (?:la )?causas?(?: raíz)?|por qué (?:pasó|ocurrió|sucedió)"
        r"|causas? del? \w+",
        "fix": r"cómo se (?:resolvió|solucionó)|(?:acciones|medidas) (?:tomadas|realizadas)"
        r"|solución implementada|correcci(?:ón|ones)(?: aplicadas?)?",
        "next_step": r"(?:acciones|tareas) (?:de seguimiento|pendientes|preventivas)"
        r"|plan de acción",
        "gotcha": r"lecciones aprendidas",
        "summary": r"resumen(?: ejecutivo)?|descripción",
        "timeline": r"cronología|línea de tiempo",
        "review": r"qué salió (?:bien|mal)|resultados?|anexos?|referencias",
        "date": r"fecha",
        "began": r"in[ií]cio|fecha del incidente",
        "ended": r"fin",
        "duration": r"duración",
        "service": r"servicios?(?: afectados?)?",
    },
    "pt": {
        "symptom": r"o que aconteceu|(?:o |descrição do )problema",
        "root_cause": r"análise d[ae] causa(?: raiz)?|por que (?:isso )?aconteceu"
        r"|causas? d[oa] \w+",
        "fix": r"como (?:foi resolvido|resolvemos)|o que foi feito|ações (?:tomadas|realizadas)",
        "gotcha": r"lições aprendidas",
        "summary": r"resumo(?: executivo)?|descrição",
        "timeline": r"linha do tempo|cronologia",
        "review": r"o que (?:deu (?:certo|errado)|funcionou bem)|referências",
        "date": r"data",
        "began": r"data do incidente",
        "ended": r"fim|término",
        "duration": r"duração",
        "service": r"serviços?(?: afetados?)?",
    },
    "fr": {
        "symptom": r"(?:le |description du )?problème|que s['’]est-il passé|ce qui s['’]est passé",
        "root_cause": r"analyse des causes|origine (?:du problème|de la panne)|la cause"
        r"|pourquoi (?:cela|ça) (?:se produit|s['’]est produit|est arrivé)|causes? d[eu] .*",
        "fix": r"la solution|(?:actions|mesures) (?:menées|prises)|rétablissement",
        "gotcha": r"leçons (?:apprises|tirées)|enseignements",
        "summary": r"résumé|synthèse",
        "timeline": r"déroulement|déroulé",
        "review": r"ce qui a (?:bien|mal) (?:fonctionné|marché)|résultats?|annexes?|références",
        "began": r"début|date de l['’]incident",
        "duration": r"durée",
    },
    "ru": {
        "symptom": r"(?:описание )?проблем[аы]|что (?:случилось|произошло)",
        "root_cause": r"анализ причин|почему (?:это )?(?:произошло|случилось)|причин[аы] \w+",
        "fix": r"что (?:было )?сделано|что сделали|как (?:исправили|починили|решили)"
        r"|принятые меры|восстановление",
        "gotcha": r"выводы|(?:извлеч[её]нные )?уроки",
        "summary": r"(?:краткое )?(?:описание|резюме)|кратко|сводка",
        "timeline": r"хронология(?: событий)?|таймлайн",
        "review": r"что (?:прошло|сработало) (?:хорошо|плохо)|результаты?|ссылки",
        "date": r"дата",
        "began": r"начало|дата инцидента",
        "ended": r"конец|окончание",
        "duration": r"длительность|продолжительность",
        "service": r"сервисы?",
    },
    "zh": {
        "symptom": r"(?:问题|故障)(?:描述|表现)?|(?:具体)?(?:错误|报错)(?:信息)?|故障影响",
        "root_cause": r"(?:问题|故障)?(?:分析|定位)",
        "fix": r"方案|(?:处理|恢复)过程",
        "gotcha": r"经验教训|经验总结",
        "summary": r"(?:故障|事件)?(?:概述|摘要|简述)",
        "timeline": r"时间线|(?:故障|事件)经过",
        "review": r"参考(?:资料|链接)?|附录|结果",
        "date": r"日期|时间",
        "began": r"(?:发生|开始|故障)时间",
        "ended": r"(?:恢复|结束)时间",
        "duration": r"持续时[间长]|故障时长",
        "service": r"服务",
    },
    "ja": {
        "symptom": r"障害の?(?:内容|状況)|何が起きたか",
        "fix": r"復旧|修正(?:内容|方法)",
        "gotcha": r"教訓|学び",
        "summary": r"(?:障害の?)?概要|サマリー?",
        "timeline": r"タイムライン|時系列|経緯",
        "review": r"(?:良|よ|悪)かった(?:点|こと)|参考資料",
        "date": r"日付|日時",
        "began": r"(?:障害)?発生(?:日時|日|時刻)",
        "ended": r"(?:復旧|終了)(?:日時|時刻)",
        "duration": r"(?:障害|停止|継続)時間",
        "service": r"(?:対象)?サービス",
    },
    "ko": {
        "symptom": r"문제(?: ?상황)?|장애 ?(?:내용|상황)",
        "fix": r"복구(?: ?(?:방법|과정))?|대응(?: ?내용)?",
        "gotcha": r"교훈|배운 ?점",
        "summary": r"(?:장애 ?)?(?:요약|개요)",
        "timeline": r"타임라인|경과",
        "review": r"(?:잘한|잘된|아쉬운) ?점|참고(?: ?자료)?|결과",
        "date": r"날짜|일시",
        "began": r"발생 ?(?:일시|시각|일)",
        "ended": r"(?:복구|종료) ?(?:일시|시각)",
        "duration": r"(?:장애|지속) ?시간",
        "service": r"서비스",
    },
}

# What stands in for a cause or a fix that is not known.
PLACEHOLDERS = (
    r"(?:noch )?(?:unbekannt|unklar|offen)|keine|wird (?:noch )?untersucht"
    r"|desconocid[oa]|pendiente|ningun[oa]|(?:por|a) (?:determinar|definir|confirmar)"
    r"|en investigación|desconhecid[oa]|pendente|nenhuma?|em (?:investigação|análise)"
    r"|inconnue?|aucune?|à (?:déterminer|définir|confirmer)|en cours(?: d['’]\w+)?"
    r"|(?:пока )?(?:неизвестн[ао]|нет|не (?:установлен|найден)[ао])|выясняется"
    r"|待定|待确认|待补充|未知|暂无|无|(?:排查|调查)中|不明|未定|調査中|確認中|なし"
    r"|미정|없음|미상|(?:조사|확인|파악) ?중"
)
_NO_WORD = r"(?!)"


def labels_for(part: str) -> str:
    """A pattern for the part's labels in every language."""
    return "|".join(words[part] for words in _LABELS.values() if part in words) or _NO_WORD


def headings_for(part: str) -> str:
    return "|".join(words[part] for words in _HEADINGS.values() if part in words) or _NO_WORD
