"""The words by which reports in French, Spanish and English are understood. All patterns are for folded text."""

import re
import unicodedata
from typing import Literal

# These stand around code and quoted blocks, once the Markdown is gone.
OPEN = "\x02"
CLOSE = "\x03"

# What a passage is for. `control` is a call that worked, and `comment` is what the writer thinks of it all.
Role = Literal["plain", "call", "observed", "expected", "control", "comment"]

_FOLDED = {code: unicodedata.normalize("NFD", chr(code))[0].lower() for code in range(0x180)}
_FOLDED |= {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x2018: "'", 0x2019: "'"}


def fold(text: str) -> str:
    """Returns the text in lower case and without accents. Each character keeps its place."""
    return text.translate(_FOLDED)


def unmarked(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def bare_name(title: str) -> str:
    """Returns a title's words, folded, without what is in brackets and without emoji or punctuation around them."""
    return re.sub(r"\(.*?\)|^[\W_]+|[\W_]+$", "", fold(unmarked(title))).strip()


def _any(*choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(choices)})(?!\w)")


# Labels, as in "Résultat attendu :". The first role that fits is the label's.
_EXPECTED = r"attendue?s?|expected|expectations?|esperad[oa]s?|souhaitee?s?|desired|desead[oa]|attentes?|se esperaba"
_OBSERVED = r"observee?s?|obtenue?s?|constatee?s?|recue?s?|actuel(?:le)?|reel(?:le)?|observed|actual|got|received"
_OBSERVED += r"|returned|observad[oa]s?|obtenid[oa]s?|recibid[oa]s?|devuelt[oa]s?|real|renvoyee?s?|retournee?s?"
_OUTCOME = r"resultats?|results?|resultados?|reponse|response|respuesta|sortie|output|salida|retour|answer|outcome"
_OUTCOME += r"|comportement|behaviou?r|comportamiento|erreur|error|message(?: d'erreur)?|error message"
_OUTCOME += r"|mensaje(?: de error)?|symptomes?|symptoms?|sintomas?|constat|observation|observacion|valeur|value|valor"
_EXACT = r"(?: (?:exacte?s?|exact[oa]s?|brute?|complete?|complet[oa]|tronquee?|truncad[oa]|extrait|abrege))?"
ARGUMENTS = r"param(?:etre|eter|etro)?s?|arg(?:ument|umento)?s?|entrees?|inputs?|entradas?|payload"
TOOL = r"(?:outils?|tools?|herramientas?)(?: (?:mcp|concernes?|appele|utilise|affected|used|called|afectadas?|usada))?"
_LABELS: dict[Role, str] = {
    "expected": rf"(?:(?:{_OUTCOME}|ce qui (?:etait|est)|what (?:i|was|we)|lo(?: que)?) )?(?:{_EXPECTED})"
    rf"(?: (?:{_OUTCOME}))?|what should (?:happen|have happened)|ce que j'attendais|(?:lo )?que esperaba|should"
    r"|ce qui (?:devrait|aurait du) .*|(?:lo )?que deberia .*|correct (?:value|result)|valeur correcte|valor correcto",
    "control": r"(?:(?:appel|test|requete|llamada|prueba|consulta) de )?(?:controle?|verification|verificacion"
    r"|comprobacion|comparaison|comparacion)(?: call)?|contournements?\b.*|work-?arounds?\b.*|contre-\w+"
    r"|(?:appel )?temoin|solucion (?:alternativa|temporal|provisional)|alternativa|rodeo|contraprueba|cross-?check"
    r"|sanity check|(?:for |pour |a titre de |para )compar\w+|comparison|ce qui (?:marche|fonctionne)|what work(?:s|ed)"
    r"|(?:lo que )?(?:si )?funciona|works|fonctionne",
    "observed": rf"(?:{_OUTCOME})(?: (?:{_OBSERVED}))?{_EXACT}|(?:lo )?(?:{_OBSERVED}|raw)(?: (?:{_OUTCOME}))?"
    r"|what (?:happen(?:s|ed)|went wrong|it answered|i (?:got|saw)|came back)|ce qui (?:se passe|s'est passe)"
    r"|ce que j'(?:ai obtenu|obtiens|observe)|(?:lo )?que (?:ocurre|ocurrio|pasa|paso|sucede|obtuve)",
    "call": r"(?:the |failing |exact |tool )?(?:appels?|calls?|llamadas?|requetes?|requests?|peticion|consulta"
    r"|invocation|invocacion|commande|command|comando)(?: (?:effectues?|fautif|en echec|made|realizadas?|mcp|\d+))?"
    rf"{_EXACT}|(?:{ARGUMENTS})(?: (?:utilises|envoyes|passes|used|sent|usados|enviados|utilizados))?|{TOOL}"
    r"|(?:(?:etapes|steps|pasos|how|pour|comment|como|para) )?(?:(?:de|pour|to|para) )?repro\w*(?: steps)?"
    r"|etapes?(?: \d+)?|steps?(?: \d+)?|pasos?(?: \d+)?|what i (?:did|called|ran|tried)|ce que j'ai (?:fait|appele)"
    r"|(?:lo )?que hice|(?:\w+ )?(?:essai|tentative|attempt|try|intento)(?: \d+)?",
    "comment": r"(?:(?:root|likely|probable|suspected|possible|posible|suggested|proposed) )?"
    r"(?:causes?|causas?|impacto?"
    r"|hypothese|hypothesis|hipotesis|suggestion|sugerencia|recomm[ae]ndation|recomendacion|correctif|correction"
    r"|correccion|fix|piste|proposition|proposal|propuesta|solution|solucion|consequences?|consecuencias?|analyse"
    r"|analysis|analisis|diagnostic|diagnosis|diagnostico)(?: (?:probable|possible|posible|racine|raiz|proposee?"
    r"|suggeree?|propuesta|sugerida|de correction|metier))?|why it matters|what is wrong",
    "plain": r"description|descripcion|details?|detalles?|contexte?|contexto|note|nota|remarque|nb|probleme|problema?"
    r"|issue|preuves?|evidence|evidencia|exemple|example|ejemplo",
}
_LABEL_PATTERNS = {role: re.compile(pattern) for role, pattern in _LABELS.items()}
# Labels whose passage is one line that says nothing of a call.
FACT = re.compile(
    r"gravite|severite|severity|gravedad|severidad|criticite|priorite|priority|prioridad|statut|status|estado|date"
    r"|fecha|frequence|frequency|frecuencia|tenant|profil|profile|perfil|client|customer|cliente|auteur|author|autor"
    r"|version|serveur(?: mcp)?|server|servidor|environnement|environment|entorno|site|de|from|to|para|objet|subject"
    r"|asunto|categorie|category|categoria|type|tipo|session|sesion"
)


def role_of(label: str) -> Role | None:
    """Returns what a label announces, or None if these words are no label."""
    name = re.sub(r"\(.*?\)|^[\W_]+|[^\w']+$", "", fold(unmarked(label))).strip()
    for role, pattern in _LABEL_PATTERNS.items():
        if pattern.fullmatch(name):
            return role
    return "comment" if FACT.fullmatch(name) else None


# Headings.
_ANOMALY = r"anomalie|anomaly|anomalia|bug|bogue|probleme|problem|problema|issue|finding|incidencia|incident|defaut"
_ANOMALY += r"|defect|defecto|fallo|hallazgo|constat|remarque|remark|observation|observacion|point|punto|item"
NAMED_ANOMALY = re.compile(rf"(?:{_ANOMALY}) ?(?:n[°ºo.]+ ?|#|-)?[a-z]{{0,3}}-?(\d{{1,3}})\b")
NAMED_NUMBER = re.compile(
    rf"[\W_]*(?:{NAMED_ANOMALY.pattern}"
    r"|(?!http|p\d|v\d)[a-z]{1,4}-?(\d{1,3})(?=\]|[.):]? *$|[.):] | [-\u2013\u2014:·]))[^\w\x02«\"“']*"
)
NUMBER = re.compile(
    r"[\W_]*(?:n[°º] ?)?(?:(?:\d{1,2}\.)*(\d{1,3})|[ivx]{1,4}(?=\.))(?:[.)/:\]]+ |$| [-\u2013\u2014:·] |(?<=\.\d) )"
)


def without_number(title: str) -> str:
    numbering = NAMED_NUMBER.match(fold(title)) or NUMBER.match(fold(title))
    return title[numbering.end() if numbering else 0 :].strip()


ORDINAL = re.compile(
    rf"(?:premiere?|deuxieme|seconde?|\w+ieme|derniere?|autre|first|third|\w+th|last|another|primera?|segund[oa]"
    rf"|tercera?|cuart[oa]|quint[oa]|ultim[oa]|otr[oa]) (?:{_ANOMALY}|souci)\b"
)
GROUP = re.compile(
    r"(?:(?:liste|list|details?|detalle|description|tableau|table|tabla|rapport|informe) "
    r"(?:des |of |de |d')(?:las |los )?"
    r"|\d+ |les |the |las |los |autres |other |otr[oa]s |minor |major |critical |detailed |confirmed |open |additional "
    r"|misc\w* |petite?s |small(?:er)? )*"
    r"(?:anomalies|anomalias|bugs|bogues|problemes|problems|problemas|issues|findings|incidencias|defauts|defects"
    r"|fallos|hallazgos|constats|remarques|remarks|observations|observaciones|erreurs|errors|errores|irritants"
    r"|dysfonctionnements|points (?:mineurs|divers|d'attention))(?: [\w']+){0,4}"
    r"|details?|detalles?|divers|miscellaneous|misc|varios|autres?(?: points)?|others?|otros|ce qui ne \w+ pas"
    r"|(?:(?:gravite|severite|priorite|severity|priority|gravedad|prioridad|severidad) )?(?:bloquant|critique|majeur"
    r"|mineur|haute|moyenne|basse|blocker|blocking|critical|major|minor|high|medium|low|bloqueante|critic[oa]|grave"
    r"|menor|leve|alta|media|baja|p\d)e?s?(?: (?:severity|priority))?"
)
_TAIL = r"(?: (?:et|and|y|&|de|des|du|of|del|general\w*|finale?s?|prior\w+|execut\w+|ejecutivo)\b(?: ?[\w']+){0,4})?"
SUMMARY = re.compile(
    r"(?:(?:tableau|tabla|cuadro|executive|en|in) (?:de )?)?(?:resume|synthese|recapitulatif|recap|sommaire|summary"
    rf"|overview|resumen|sintesis|indice|bilan|vue d'ensemble|tl;?dr|at a glance|contents|bref)(?: table)?{_TAIL}"
)
_ADVICE = (
    r"(?:(?:suggested|proposed|recommended) )?(?:recomm[ae]ndations|recomendaciones|conclusions?|conclusiones"
    r"|suggestions|sugerencias|propositions|propuestas|next steps|prochaines etapes|proximos pasos|siguientes pasos"
    r"|plan d'action|action plan|plan de accion|annexes?|appendix|anexos?|priorites|priorities|prioridades|fixes"
    r"|suites? a donner|follow-?ups?|correctifs|pistes|actions|acciones|ameliorations|improvements|mejoras)"
    rf"(?: (?:propos|suggere|recom)\w+)?{_TAIL}"
)
_PRAISE = (
    r"(?:ce qui|what|lo que) (?:a |si )?(?:bien )?(?:fonctionn|march|work|funcion|went well)\w*(?: (?!pas)\w+){0,2}"
    r"|points positifs|(?:aspectos|puntos) positivos|positives|things that worked"
    r"|(?:working|fonctionnent|funcionan) (?:fine|well|correctly|as expected|bien|correct\w+)"
    r"|(?:tools|outils|herramientas) (?:ok|(?:that|qui|que) (?:work|fonctionn|funcion)\w*(?: fine| well| bien)?)"
)
_SET_ASIDE = (
    r"(?:rejected|rejete|ecarte|descartad[oa]|rechazad[oa])e?s?(?: (?:on purpose|volontairement|a proposito)\b.*)?"
    r"|out of scope|hors perimetre|fuera de(?:l)? alcance|not (?:a )?bugs?|faux positifs|falsos positivos"
)
_LAST_WORDS = (
    r"(?:annexe|appendix|anexo)\b.*|pour (?:finir|conclure)|para terminar|final (?:thoughts|notes?)|merci|thanks"
    r"|(?:valoracion|appreciation|avis|impression) (?:general|global)e?|(?:overall|general) (?:assessment|impression)"
)
CLOSING = re.compile("|".join((_ADVICE, _PRAISE, _SET_ASIDE, _LAST_WORDS)))
OPENING = re.compile(
    r"(?:test )?(?:introduction|introduccion|intro|contexte?|contexto|background|environnement|environment|entorno"
    r"|perimetre|scope|alcance|method\w*|metodo\w*|objectifs?|objet|purpose|objetivos?|setup|preambule|antecedentes"
    r"|ce qui a ete teste|what (?:was|i) tested|(?:lo )?que se (?:probo|ha probado)"
    rf"|legende|legend|leyenda|(?:outils|tools|herramientas) (?:testes|utilises|tested|used|probadas|usadas)){_TAIL}"
)
OF_SOMETHING_ELSE = re.compile(
    r"\b(?:de|des|du|of|del) (?!.*(?:anomal|proble|bug|finding|issue|inci|test|sess?ion|prueba))"
)
IN_CONCLUSION = re.compile(r"\W*(?:(?:en|in) conclusion|pour conclure|para concluir|to conclude|overall,|globalement)")
ID_COLUMN = re.compile(r"#|n[°ºo]?\.?|id|ref\.?|num(?:ero|ber)?\.?|")
TITLE_COLUMN = _any(_ANOMALY, r"titre|title|titulo|resume|summary|resumen|description|descripcion|sujet")
VALUE_COLUMN = re.compile(r"(?:valeur|value|valor|detail|detalle|contenu)s?\b.*|")

# How a paragraph starts that turns to another subject, or takes leave.
NEW_SUBJECT = _any(
    r"also|finally|lastly|separately|unrelated|in addition|(?:another|one more|one last) thing",
    r"enfin|par ailleurs|(?:autre|derniere) chose|a part (?:ca|cela)",
    r"por ultimo|finalmente|por otr[oa] (?:lado|parte)|aparte|otra cosa|ademas",
)
FAREWELL = _any(
    r"let me know|(?:best|kind) regards|regards|thanks|cordialement|bonne (?:journee|soiree)|merci|n'hesite\w*",
    r"un saludo|saludos|gracias|quedo a",
)

# Sentences.
SHOULD = _any(
    r"devrai(?:t|ent)|aurai(?:t|ent) du|on (?:s')?attend\w*|(?:j'|je m')attend\w*|censee?s?|il faudrait|should(?:n't)?",
    r"ought to|supposed to|(?<!as )expect(?:ed|ing)?|deberian?|tendrian? que|(?<!como se )esperab\w+|se espera",
    r"(?<!comme )(?<!\d )attendue?s?(?= ?:)|esperad[oa]s?(?= ?:)",
)
INSTEAD = _any(r"au lieu d(?:e|es|u|(?='))|plutot qu\w*|instead of|rather than|en (?:lugar|vez) del?")
WHEREAS = _any(
    r"alors qu\w*|tandis qu\w*|bien qu\w*|pourtant|whereas|while|although|(?:even )?though|yet|despite|aunque",
    r"mientras que|a pesar de|pese a|cuando (?:hay|existen?|en)|en revanche|par contre|by contrast|en cambio",
)
# What is true according to something other than the tools.
ELSEWHERE = _any(
    r"(?:(?:the|l'|la|el|in the|on the|dans l'|dans la|a l'|en la|en el) ?)?(?:(?:easy )?wms )?"
    r"(?:screen|ui|database|sql|ecran|interface|ihm|base de donnees|pantalla|interfaz|base de datos)(?: [\w']+){0,3}?"
    r" (?:shows|says|displays|has|i see|affiche|montre|indique|on voit|je vois|muestra|indica|se ven?|hay|il y a)"
)
OR = _any("or|ou|o|sinon")
BUT = _any(
    r"mais|but|however|pero|sin embargo|got|j'obtiens|obtengo|(?:observe|obtenu|actual|observed|obtenido) ?(?=:)"
)
CHECKING = _any(
    r"contourn\w+|work(?:ed)?[- ]?around|pour (?:verifier|comparer|controle)|to (?:check|compare|confirm|verify)",
    r"para (?:comprobar|comparar|verificar)|(?:comme|as a|como) (?:controle?|alternativa)|controle|control call",
    r"(?:a titre de|par|en|for|in|by) compar(?:aison|ison|acion)",
)
WORKS = _any(
    r"(?<!ne )(?<!no )(?<!not )(?<!n't )(?:fonctionnen?t?|marchen?t?|works?|worked|funcionan?|funciono)(?! pas| plus)",
    r"(?<!not )(?<!pas )(?<!no es )(?:ok|fine|correcte?s?|correct[oa]s?|correct(?:ly|ement|amente))|succeed(?:s|ed)",
    r"reussit|(?:renvoie|retourne|trouve|donne|confirme) bien|si (?:devuelve|encuentra|lo|la)|does (?:return|find)",
    r"confirm(?:e|s|a)|✅|✔|✓",
)
AS_IT_SHOULD = _any(
    r"comme (?:prevu|attendu)|as expected|como se esperaba|ce qui est normal|\((?:correct[oe]?|normal)\)"
)
WRONG = _any(
    r"faux|fausses?|errone\w*|incorrect\w*|mauvais\w*|incoherent\w*|inexact\w*|wrong\w*|inconsistent|mal|fals[oa]s?",
    r"equivocad\w+|doublons?|en double|duplica\w+|dupliq\w+|twice|deux fois|dos veces|repetid\w+|ignor\w+|not sorted",
    r"unsorted|non trie\w*|desorden\w*|desordre|is off|ui|screen|ecran|pantalla|en realite|in fact|en realidad",
    r"(?:only|seulement|solo(?: hay)?|n'y (?:en )?a que) \d+",
)
SLOW = _any(r"lente?s?|lenteur|lent[oa]s?|lentitud|slow\w*|tarda|\d+ ?(?:s|secondes|seconds|segundos)")
SAME = _any(
    r"idem|ditto|pareil|likewise|lo mismo|igual",
    r"(?:meme|same|mism[oa]) (?:erreur|error|resultat|result|resultado|chose|thing|probleme|problema?|comportement)",
)
UNKNOWN_TOOL = _any(r"unknown tool|tool not found|outil inconnu|herramienta desconocida")
NO_ARGUMENTS = _any(
    rf"(?:sans|aucun|without|no|sin|ningun)(?: aucun| any| ningun)? (?:{ARGUMENTS})",
    rf"(?:{ARGUMENTS}) ?: ?(?:aucune?|none|ningun[oa]|neant)",
)
