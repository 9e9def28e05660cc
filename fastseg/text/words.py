"""The fixed English word lists of the sentence splitter and the heading finder."""

from collections import Counter

from fastseg.jit import inline
from fastseg.text.characters import Text
from fastseg.text.keys import key_at, look_up, word_table

NEVER_LAST = 1  # an abbreviation that does not end a sentence
SELDOM_LAST = 2  # one that ends a sentence only before an OPENER
BEFORE_NUMBER = 4  # one that ends a sentence only before a capital
OPENER = 8  # capitalised, it starts a sentence and is hardly ever a name
LINK = 16  # after it, a single capital is an initial, not the end of a term like "vitamin D"
DOMAIN = 32

_LISTS = {
    NEVER_LAST: """vs cf viz fig figs dr drs mr mrs prof approx eq eqs eg ie st ste mt subsp ssp
        var cv pv bv sv syn gen incl excl dept univ suppl""",
    SELDOM_LAST: """al inc ltd co corp jr sr bros natl acad sci proc biol chem biochem biophys
        physiol pharmacol microbiol immunol virol mol med res clin exp int am eur br ann rev soc
        appl environ genet anal bacteriol phys lett commun acta nat dev comp neurol engl staph
        strep ps str esch ther behav psychol epidemiol pathol anat rec endocrinol infect dis
        jan feb apr jun jul aug sep sept oct nov dec assoc adv hum surg hosp toxicol""",
    BEFORE_NUMBER: """no nos nr ca sp spp nov etc ref refs vol pp ed eds wt mol min max resp sec
        hr hrs yr yrs mo wk wks ml mg kg cm mm sq ft lb oz av avg est conc temp diam tab mar ser
        ver reg art ch sect pt pts ibid aff comb stat str govt""",
    OPENER: """a about according additionally after all also although among an and another as at
        because before between both but by compared consequently conclusion conclusions currently
        data despite during each either few finally findings first following for from further
        furthermore given hence here herein how however if importantly in interestingly is it its
        little many methods moreover most neither nevertheless no none not of on one only other our
        overall participants patients recent recently results second several similarly since some
        specifically studies subjects such surprisingly taken that the their then there therefore
        these they this those three through thus to together two under unlike using we what when
        whereas whether which while with within without yet""",
    LINK: "a an against and as between by dr for from in of on or prof than that the to with",
    DOMAIN: "com edu gov info js net org",
}
_roles: Counter[str] = Counter()
for _role, _words in _LISTS.items():
    _roles.update(dict.fromkeys(_words.split(), _role))
_TABLE = word_table(_roles)


@inline
def roles(text: Text, start: int, end: int) -> int:
    """The lists that the word in a range is on, as bits."""
    return look_up(_TABLE, key_at(text.lower, start, min(end - start, 24)))
