"""The word lists behind the checks on wording. English and Chinese are the fullest."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spellings(text: str) -> dict[str, str]:
    """Each word of a comma-separated group stands for the group's first."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


# Any of these may stand in for another: "never push" and "do not push" forbid the same.
NEGATIONS = _words(
    "no not never none nobody nothing neither nor without cannot pas jamais aucun sans nicht nie "
    "kein keine keinen ohne nunca sin não не нет никогда без нельзя"
)
RESTRICTIONS = _words("only except unless avoid")

NUMBERS = _spellings(
    "0 zero, 1 one, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, "
    "11 eleven, 12 twelve, 15 fifteen, 20 twenty, 30 thirty, 40 forty, 50 fifty, 60 sixty, "
    "90 ninety, 100 hundred, 1000 thousand"
)
UNITS = _spellings(
    "ms millisecond milliseconds, s sec secs second seconds 秒, min mins minute minutes 分钟, "
    "h hr hrs hour hours 小时 个小时 時間, d day days 天, week weeks 周 週間, "
    "month months 个月 ヶ月, year years 年, % percent, am, pm, kb, mb, gb, tb, kib, mib, gib, "
    "byte bytes, px, 月, 日 号, 点 時, 次 回, 元, 倍"
)
TIMES_AND_AMOUNTS = _words(
    "monday tuesday wednesday thursday friday saturday sunday january february march april june "
    "july august september october november december weekday weekdays weekend weekends noon "
    "midnight hourly daily nightly weekly monthly quarterly yearly once twice half million billion"
)

# Usually written in lower case, so nothing else shows that they are names.
TOOLS = _words(
    "ansible biome bun cargo conda deno django docker eslint gradle grafana helm jest jira kafka "
    "kubectl kubernetes linux maven mongodb mypy mysql nginx pip playwright poetry postgres "
    "postgresql prettier pytest python redis rollup ruff sqlite tailwind terraform tox typescript "
    "ubuntu uv vite vitest webpack yarn"
)
# A lone word after one of these is usually a tool too: "built with meson", "use zig for it".
INTRODUCERS = _words("use uses using used run runs via with prefer install")

FUNCTION_WORDS = _words(
    "a about after again against all also always an and another any are as at be because been "
    "before being between both but by can could did do does during each either etc e.g every "
    "everyone for from has have he here his how however i i.e if in instead into is it its just "
    "may might more most must now of on or other otherwise our over per please rather she should "
    "since so some such than that the their them then there these they this those through to "
    "under until up was we were what when whenever where which while who why will with within "
    "would you your"
)
# Words that have a capital only because they open a sentence. Compared by their stems.
OPENERS = _words(
    "add allow apply ask assume break build call change check choose clean code comment commit "
    "consider create data default define delete deploy describe document edit enable ensure error "
    "example favor favour file find fix focus follow format generate get give handle implement "
    "import important include keep leave let limit look maintain make mark match merge move name "
    "new note open pass place provide push put read refer release remember remove replace report "
    "return review rule search see send set start stay stop store style take test treat try "
    "update user validate verify wait work wrap write"
)

# Beside the negations, these turn a clause round.
REFUSALS = _words("avoid ban banned disallowed forbid forbids forbidden prohibited instead rather")
# A sentence with one of these tells how things were, or how they changed.
HINDSIGHT = _words(
    "abandoned ago anymore archived deleted deprecated discontinued dropped earlier ended former "
    "formerly gone leftover legacy migrated migration moved obsolete old outdated "
    "previous previously removed renamed replace replaced retired stopped superseded switched "
    "was were withdrawn früher autrefois раньше ранее"
)
# They say nothing of what a sentence is about.
FILLERS = _words("all always every get give just make now only over per please still use via")
CONJUNCTIONS = _words("although because but since so though unless whereas which while")
# Nearly every repository has folders and commands with these names.
COMMONPLACE = _words(
    "api app apps bin build com config dev dist doc docs git index lib main make org package "
    "packages readme run script scripts src test tests www"
)
