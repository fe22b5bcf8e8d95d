"""The words for each status, without their accents.

Each list runs English, French, German, Spanish, then Portuguese, Italian and Dutch.
"""

from memory.formats.records import Status
from memory.formats.words import any_of

SUPERSEDED = any_of(
    "supp?er[sc]e*dd?ed, super [sc]e+ded, superseed, replaced, overridden, "
    "overruled, subsumed, succeeded(?= by), (?:merged|folded)(?= into), "
    "remplacee?s?, supplantee?, supersedee?, "
    "ersetzt, abgelost, abgeloest, uberholt, "
    "ree?mplazad[oa]s?, sub?stituid[oa]s?, superad[oa]s?, supersedid[oa], "
    "sostituit[oa], superat[oa], vervangen"
)
BY = any_of("by, with, into, in favou?r of, par, durch, von, por, pel[oa], da, dall[a']?, door")
PARTLY = any_of(
    "partly, partially, partial, in parts?, mostly, largely, partiellement, en partie, teilweise, "
    "in teilen, parcialmente, e[nm] parte, parzialmente, in parte, gedeeltelijk, deels"
)
NOTHING = any_of(
    "n/?a, none, nothing, nil, null, tbd, aucune?, neant, keine?, ningun[oa]?, nada, nenhuma?, "
    "nessun[oa]?, geen, n.v.t"
)
# Where phrases overlap, the first status listed wins.
WORDS: dict[Status, str] = {
    "superseded": SUPERSEDED,
    "retracted": any_of(
        "retracted, deprecated, depreciated, obsoleted?, retired, revoked, reverted, reversed, "
        "rescinded, invalidated, overturned, outdated, out of date, discontinued, decommissioned, "
        "rolled back, no longer [a-z]+, "
        "depreciee?, caduc, caduque, abrogee?, revoquee?, "
        "veraltet, obsolet, widerrufen, aufgehoben, hinfallig, "
        "obsolet[oa], depreci?ad[oa], derogad[oa], revo[cg]ad[oa], e[nm] desuso, "
        "descontinuad[oa], deprecat[oa], revocat[oa], verouderd, achterhaald"
    ),
    "expired": any_of(
        "expired, lapsed, expiree?, perimee?, abgelaufen, (?:caduc|expir)ad[oa], scadut[oa], "
        "verlopen, vervallen"
    ),
    "refused": any_of(
        "refused, rejected, withdrawn, declined, denied, abandoned, cancell?ed, dropped, "
        "discarded, not (?:accepted|adopted|approved|pursued), won'?t (?:do|fix|implement), "
        "rejetee?, refusee?, retiree?, abandonnee?, annulee?(?! et remplace), non retenue?, "
        "abgelehnt, verworfen, zurue?ckgezogen, "
        "(?:rechaz|descart|retir|deneg|cancel|abandon|rejeit|recus)ad[oa], "
        "(?:rifiuta|respin|ritira|scarta)t[oa], afgewezen, verworpen, ingetrokken"
    ),
    "pending": any_of(
        "proposed, proposal, draft(?:ed)?, pending, deferred, postponed, provisional(?:ly)?, "
        "tentative(?:ly)?, conditionally, open, undecided, unknown, wip, tbd, rfc, on hold, "
        "(?:work )?in progress, (?:in|under|for|needs) (?:review|discussion|consideration), "
        "awaiting, submitted, suspended, paused, "
        "proposee?, proposition, brouillon, en attente, en cours, en discussion, reportee?, "
        "vorgeschlagen, vorschlag, entwurf, offen, ausstehend, in (?:prufung|diskussion|arbeit), "
        "zuruckgestellt, "
        "propuest[oa], borrador, pendiente, en revision, aplazad[oa], pospuest[oa], "
        "propost[oa], rascunho, pendente, bozza, in attesa, voorgesteld, voorstel, concept"
    ),
    "current": any_of(
        "current(?! stat), acc?epted, approved, adopted, implemented, implementable, active, "
        "final, finali[sz]ed, decided, agreed, ratified, in (?:force|effect|use), done, "
        "completed?, shipped, released, published, merged, binding, valid, confirmed, enacted, "
        "acceptee?, approuvee?, adoptee?, validee?, actif, actee?, decidee?, implementee?, "
        "en vigueur, "
        "akzeptiert, angenommen, beschlossen, entschieden, genehmigt, freigegeben, umgesetzt, "
        "implementiert, aktiv, aktuell, gultig, gilt(?! nicht), "
        "(?:acept|apro[bv]|adop?t|implement)ad[oa], decidid[oa], ac?tiv[oa], vigente, "
        "aceit[oa], (?:accett|approv|adott)at[oa], geaccepteerd, aanvaard, aangenomen, "
        "goedgekeurd, vastgesteld, besloten"
    ),
}
