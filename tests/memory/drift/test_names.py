import json

# ruff: noqa: E501
import pytest

BODY = "".join(f"step({number})\n" for number in range(30))
OTHER = "".join(f"different_{number} = []\n" for number in range(30))
SHOP = "class Shop:\n    def total(self):\n        return 1\n"


def package(**tables):
    return {"package.json": json.dumps(tables, indent=2)}


def moved(old, new):
    return {old: BODY}, {old: None, new: BODY}


# fmt: off
UNTRUE = {
    "a deleted file": ("See `jobs/a.py`.", {"jobs/a.py": BODY}, {"jobs/a.py": None}, "jobs/a.py", None),
    "a path from the top": ("See `/jobs/a.py`.", {"jobs/a.py": BODY}, {"jobs/a.py": None}, "/jobs/a.py", None),
    "a renamed file": ("See jobs/a.py:12.", *moved("jobs/a.py", "jobs/b.py"), "jobs/a.py", "jobs/b.py"),
    "a renamed folder": ("In `app/jobs/`.", *moved("app/jobs/a.py", "app/tasks/a.py"), "app/jobs/", "app/tasks/"),
    "a path in a package": ("`jobs/a.py`", *moved("src/app/jobs/a.py", "src/app/jobs/b.py"), "jobs/a.py", "jobs/b.py"),
    "a glob": ("`jobs/*.py`", {"jobs/a.py": BODY}, {"jobs/a.py": None}, "jobs/*.py", None),
    "a file under a parent bullet": (
        "1. `rpc/`\n   - `wire.go`", {"rpc/wire.go": BODY, "rpc/b.go": "", "db/wire.go": OTHER},
        {"rpc/wire.go": None}, "wire.go", None,
    ),
    "a field under a lead-in": (
        "A `Shop` has:\n- `total`: the sum", {"a.py": SHOP, "b.py": "total = 3\n"}, {"a.py": "class Shop:\n    pass\n"},
        "total", None,
    ),
    "a file in a drawing": (
        "```\nsrc/\n├── api/\n│   └── views.py\n└── web/\n    └── urls.py\n```",
        {"src/api/views.py": BODY, "src/api/urls.py": "", "src/web/urls.py": OTHER, "src/web/a": ""},
        {"src/web/urls.py": None}, "urls.py", None,
    ),
    "a package": (
        "Use `io.shop.util.Assert`.", *moved("src/io/shop/util/Assert.java", "src/org/mall/util/Assert.java"),
        "io.shop", "org.mall",
    ),
    "a renamed class": (
        "`ToolManager` keeps them.", {"a.py": "class ToolManager(Base):\n    pass\n"},
        {"a.py": "class ToolStore(Base):\n    pass\n"}, "ToolManager", "ToolStore",
    ),
    "a name that lives on in talk": (
        "Call `sendMail`.", {"a.ts": "export function sendMail() {}\n"},
        {"a.ts": "// sendMail is gone\n/*\nsendMail()\n*/\nthrow Error('no sendMail here')\n",
         "CHANGELOG.md": "sendMail()", "test/a.test.ts": "sendMail()"}, "sendMail", None,
    ),
    "a setting": (
        "Set SHOP_DEBUG first.", {"a.go": 'on := os.Getenv("SHOP_DEBUG")\n'},
        {"a.go": 'on := os.Getenv("SHOP_TRACE")\n'}, "SHOP_DEBUG", "SHOP_TRACE",
    ),
    "a method": (
        "Call `Shop.total()`.", {"a.py": SHOP, "b.py": "total = 3\n"},
        {"a.py": "class Shop:\n    pass\n"}, "Shop.total", None,
    ),
    "a value": (
        "`MAX_RETRIES` is 3.", {"a.rs": "const MAX_RETRIES: u8 = 3;\n"},
        {"a.rs": "const MAX_RETRIES: u8 = 5;\n"}, "3", "5",
    ),
    "a value before its name": (
        "It waits 24 hours (`SEND_DELAY`).", {"a.py": "SEND_DELAY = timedelta(hours=24)\n"},
        {"a.py": "SEND_DELAY = timedelta(hours=2)\n"}, "24", "2",
    ),
    "a make target": (
        "Run `make lint`.", {"Makefile": "lint: deps\n\truff\n"}, {"Makefile": "check: deps\n\truff\n"},
        "make lint", "make check",
    ),
    "a task file deleted whole": (
        "Run `just test`.", {"justfile": "test *args:\n  pytest\n"}, {"justfile": None}, "just test", None,
    ),
    "a script": (
        "```sh\npnpm run dev\n```", package(scripts={"dev": "vite", "b": "c"}), package(scripts={"b": "c"}),
        "pnpm run dev", None,
    ),
    "a task": (
        "`task fmt`", {"Taskfile.yml": "tasks:\n  fmt: {}\n  b: {}\n"}, {"Taskfile.yml": "tasks:\n  b: {}\n"},
        "task fmt", None,
    ),
    "a tool": (
        "Format with Prettier.", package(devDependencies={"prettier": "3"}),
        package(devDependencies={"oxfmt": "1"}), "Prettier", "oxfmt",
    ),
    "a version": (
        "We need Python ≥ 3.10.", {"pyproject.toml": '[project]\nrequires-python = ">=3.10"\n'},
        {"pyproject.toml": '[project]\nrequires-python = ">=3.12"\n'}, "Python ≥ 3.10", "Python ≥ 3.12",
    ),
    "a range of versions": (
        "Python 3.9-3.13", {".python-version": "3.9\n"}, {".python-version": "3.10\n"}, "Python 3.9", "Python 3.10",
    ),
    "a flag": (
        "Pass `--rebuild`.", {"a.py": 'p.add("--rebuild")\n'}, {"a.py": ""}, "--rebuild", None,
    ),
    "a version in a file of its own": (
        "Node.js 20", {".nvmrc": "v20.1.0\n"}, {".nvmrc": "v22.3.0\n"}, "Node.js 20", "Node.js 22",
    ),
}
STILL_TRUE = {
    "a moved file that keeps its name": ("See `a.py`.", *moved("jobs/a.py", "tasks/a.py")),
    "a file that is now built": ("`dist/a.js`", {"dist/a.js": ""}, {"dist/a.js": None, ".gitignore": "dist/\n"}),
    "a class that moved": ("`Shop`", {"a.py": SHOP}, {"a.py": None, "b.py": OTHER + SHOP}),
    "a method that is now inherited": (
        "`Shop.total()`", {"a.py": SHOP + "class Base:\n    pass\n", "b.py": SHOP.replace("Shop", "Store")},
        {"a.py": "class Shop(Store):\n    pass\n"},
    ),
    "another's name that is no longer used": ("Prefer `useMemo`.", {"a.js": "x = useMemo(f)\n"}, {"a.js": ""}),
    "a rule against it": ("Never use `old_api`.", {"a.py": "def old_api():\n    pass\n"}, {"a.py": ""}),
    "an example's own name": ("```js\nconst myShop = 1\n```", {"a.js": "const myShop = 2\n"}, {"a.js": ""}),
    "a word that a package is named after": (
        "Requests go to the Global Config.", package(dependencies={"requests": "1", "config": "1"}), package(),
    ),
    "a patch release": ("Go 1.24", {"go.mod": "go 1.24.0\n"}, {"go.mod": "go 1.24.3\n"}),
    "a target that moved": ("`make lint`", {"Makefile": "lint:\n"}, {"Makefile": "", "a.mk": "lint:\n"}),
    "a route that a deep folder is named after": ("Call `/health`.", {"app/old/health/a.py": BODY}, {"app/old/health/a.py": None}),
    "a package that a build plugin now asks for": (
        "Call it with `httpx`.", {"pyproject.toml": '[project]\ndependencies = ["httpx"]\n'},
        {"pyproject.toml": '[tool.hatch.metadata.hooks.plugin.optional-dependencies]\nweb = ["httpx"]\n'},
    ),
    "a broken manifest": ("`npm run dev`", package(scripts={"dev": "vite"}), {"package.json": "{,"}),
}
# fmt: on


@pytest.mark.parametrize("case", UNTRUE)
def test_what_was_there_and_is_gone_or_changed_is_found(drift, case):
    statement, files, change, name, now = UNTRUE[case]
    [finding] = drift(statement, files, change).findings
    assert (finding.name, finding.now) == (name, now)
    assert [statement[at:].startswith(name) for at in finding.places] == [True]
    assert finding.outcome == ("differs" if now else "gone")


@pytest.mark.parametrize("case", STILL_TRUE)
def test_a_change_that_leaves_it_true_is_no_finding(drift, case):
    assert drift(*STILL_TRUE[case]).findings == []


def test_what_never_existed_is_listed_apart(drift):
    statement = "Run `make docs`, see `docs/plan.md`, `build/out.js` and `jobs/a.py`."
    report = drift(statement, {".gitignore": "build\n", "jobs/a.py": ""}, {"b": ""})
    assert (report.findings, [each.name for each in report.unfound]) == (
        [],
        ["docs", "docs/plan.md"],
    )


def test_a_rename_is_followed_to_where_the_file_is_now(drift):
    steps = [*moved("a/x.py", "b/x.py"), moved("b/x.py", "c/y.py")[1]]
    assert [finding.now for finding in drift("`a/x.py`", *steps).findings] == ["c/y.py"]


def test_the_commit_that_a_merge_brought_in_is_the_cause(checkout, drift):
    files = {"a.py": "def send_mail():\n    pass\n", "b.py": BODY}
    base = checkout.commit(files)
    checkout.git("switch", "--create", "topic")
    cause = checkout.commit({"a.py": "", "b.py": None}, author="Grace Hopper")
    checkout.commit({"a.py": "# nothing\n"})
    checkout.git("switch", "main")
    checkout.git("merge", "--no-ff", "topic", "--message", "Merge")
    findings = drift("`send_mail` is in `b.py`.", since=base).findings
    assert [(f.evidence.commit.id, f.evidence.commit.author) for f in findings] == [
        (cause, "Grace Hopper")
    ] * 2
