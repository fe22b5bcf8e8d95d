"""The words for each status in English, French, German and Spanish, without their accents."""

from memory.importers.records import Status
from memory.importers.words import any_of

SUPERSEDED = any_of(
    "super[sc]e+ded, superseed, suppersed+ed, replaced, overridden, subsumed, remplacee?s?, "
    "supplantee?, supersedee?, ersetzt, abgelost, abgeloest, uberholt, reemplazad[oa]s?, "
    "remplazad[oa], su[b]?stituid[oa]s?, superad[oa]s?, supersedid[oa]"
)
PARTLY = any_of(
    "partly, partially, partial, in parts?, mostly, largely, partiellement, en partie, teilweise, "
    "in teilen, parcialmente, en parte"
)
# Where phrases overlap, the first status listed wins.
WORDS: dict[Status, str] = {
    "superseded": SUPERSEDED,
    "retracted": any_of(
        "retracted, deprecated, depreciated, obsoleted?, retired, revoked, reverted, reversed, "
        "rescinded, outdated, discontinued, decommissioned, rolled back, no longer [a-z]+, "
        "depreciee?, deprecie, caduc, caduque, abrogee?, revoquee?, veraltet, obsolet, widerrufen, "
        "aufgehoben, hinfallig, obsolet[oa], deprecad[oa], depreciad[oa], derogad[oa], "
        "revocad[oa], en desuso"
    ),
    "expired": any_of("expired, lapsed, expiree?, perimee?, abgelaufen, (?:caduc|expir)ad[oa]"),
    "refused": any_of(
        "refused, rejected, withdrawn, declined, denied, abandoned, cancell?ed, dropped, "
        "discarded, not (?:accepted|adopted|approved), won'?t (?:do|fix|implement), rejetee?, "
        "refusee?, retiree?, abandonnee?, annulee?, non retenue?, abgelehnt, verworfen, "
        "zuruckgezogen, zurueckgezogen, (?:rechaz|descart|retir|deneg|cancel|abandon)ad[oa]"
    ),
    "pending": any_of(
        "proposed, proposal, draft(?:ed)?, pending, deferred, postponed, provisional(?:ly)?, "
        "tentative(?:ly)?, conditionally, open, undecided, unknown, wip, tbd, rfc, on hold, "
        "(?:work )?in progress, (?:in|under|for|needs) (?:review|discussion|consideration), "
        "awaiting, submitted, suspended, paused, proposee?, proposition, brouillon, en attente, "
        "en cours, en discussion, reportee?, vorgeschlagen, vorschlag, entwurf, offen, ausstehend, "
        "in (?:prufung|diskussion|arbeit), zuruckgestellt, propuest[oa], borrador, pendiente, "
        "en revision, aplazad[oa], pospuest[oa]"
    ),
    "current": any_of(
        "current, acc?epted, approved, adopted, implemented, active, final, finali[sz]ed, decided, "
        "agreed, ratified, in (?:force|effect), done, completed?, shipped, acceptee?, approuvee?, "
        "adoptee?, validee?, actif, actee?, decidee?, implementee?, en vigueur, akzeptiert, "
        "angenommen, beschlossen, entschieden, genehmigt, freigegeben, umgesetzt, implementiert, "
        "aktiv, aktuell, gultig, (?:acept|aprob|adopt|implement)ad[oa], decidid[oa], activ[oa], "
        "vigente, binding, valid, confirmed, enacted, in use"
    ),
}
