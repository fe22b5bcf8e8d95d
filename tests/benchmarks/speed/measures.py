"""Each measure yields rows of (what, measured, target, whether it is met)."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from tests.benchmarks import corpus
from tests.benchmarks.speed.ours import Assistant, Lead

QUERIES, WARM_UP, TURN = 200, 20, 20
WAITING = 10_000
MEGABYTE = 1024 * 1024


def recall(sites, extra, mem0, memory_server):
    """All take turns, so that a slow minute of the machine is slow for each of them."""
    _, small, medium, large = sites
    askers = {site: (site.size, Assistant(site).recall) for site in (small, medium, large)}
    askers |= {"mem0": (small.size, mem0), "server": (medium.size, memory_server)}
    if extra:
        askers["extra"] = (extra.size, Assistant(extra).recall)
    queries = {name: corpus.queries(WARM_UP + QUERIES, size=n) for name, (n, _) in askers.items()}
    times = {name: [] for name in askers}
    for start in range(0, WARM_UP + QUERIES, TURN):
        for name, (_, ask) in askers.items():
            if name in (small, medium):
                name.warm()
            times[name] += [ask(query.text) for query in queries[name][start : start + TURN]]
    p50 = {name: median(taken[WARM_UP:]) for name, taken in times.items()}

    def beside(what, ours, peer, name, target):
        ratio = p50[peer] / p50[ours]
        measured = f"{ms(p50[ours])}; {name} {ms(p50[peer])}: {ratio:.1f} times faster"
        return what, measured, f"{target} times", ratio >= target

    yield beside(f"Recall p50 at {small.size:,}", small, "mem0", "mem0", 2)
    if extra:
        yield beside("The same with the extra", "extra", "mem0", "mem0", 1)
    yield beside(f"Recall p50 at {medium.size:,}", medium, "server", "MCP memory server", 20)
    yield slower(f"Recall p50, {medium.size:,} to {large.size:,}", p50[medium], p50[large], 2)
    p95 = quantiles(times[large][WARM_UP:], n=20)[-1]
    yield slower(f"Recall at {large.size:,}, p50 to p95", p50[large], p95, 4)


def brief(site, folders):
    """With no budget, for a file in each of three folders."""
    site.adopt_rules(folders)
    assistant, rules = Assistant(site), sum(folders.values())
    recalls, briefs = [], []
    for query in corpus.queries(WARM_UP + QUERIES, size=rules):
        recalls.append(assistant.recall(query.text))
        served = assistant.api("GET", "brief?path=f1/a.py&path=f2/b.py&path=f3/c.py")["entries"]
        briefs.append(assistant.took)
    what = f"Recall to a brief that serves {len(served)} of {rules} rules"
    yield slower(what, median(recalls[WARM_UP:]), median(briefs[WARM_UP:]), 3)


def writes(sites):
    pair = sites[0], sites[-1]
    clients = {site: (Assistant(site), Lead(site)) for site in pair}
    times = {(site, act): [] for site in pair for act in ("Proposal", "Acceptance")}
    for _ in range(60):
        for site, (assistant, lead) in clients.items():
            added = assistant.propose()
            lead.accept(added)
            correction = assistant.propose(assistant.api("GET", f"proposals/{added}")["entry"])
            times[site, "Proposal"].append(assistant.took)
            lead.accept(correction)
            times[site, "Acceptance"].append(lead.took)
    for act in ("Proposal", "Acceptance"):
        before, after = (median(times[site, act]) for site in pair)
        yield slower(f"{act} p50, {pair[0].size:,} to {pair[1].size:,}", before, after, 1.5)


def pages(sites):
    site = sites[-1]
    proposal = site.call("fill_queue", site.size, min(WAITING, site.size // 5))
    paths = {
        "Queue": "/queue/",
        "Review": f"/p/bench/proposals/{proposal}/",
        "Record": "/p/bench/",
        "History": "/p/bench/history/",
    }
    lead = Lead(site)
    times = {name: [] for name in ("empty", *paths)}
    try:
        for _ in range(60):
            # Signed in, the sign-in page only redirects: all the middleware, and no work.
            lead.get("/accounts/login/", expect=302)
            times["empty"].append(lead.took)
            for name, path in paths.items():
                lead.get(path)
                times[name].append(lead.took)
    finally:
        site.call("clear_queue")
    for name in paths:
        what = f"Empty request to {name.lower()} page"
        yield slower(what, median(times["empty"]), median(times[name]), 20)


def verify(sites):
    for site in sites[-2:]:
        events, one_check = map(float, site.call("time_signatures").split())
        start = time.perf_counter()
        command = [site.program, "verify"]
        process = subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        took, peak = time.perf_counter() - start, usage.ru_maxrss / 1024
        assert status == 0
        ratio = took / (events * one_check)
        own = (usage.ru_utime + usage.ru_stime) / (events * one_check)
        measured = (
            f"{took:.0f} s: {ratio:.1f} times the signature checks "
            f"({own:.1f} in its own processor time), {peak:.0f} MB"
        )
        yield (
            f"`verify`, {events:,.0f} events",
            measured,
            "3 times, 300 MB",
            ratio <= 3 and peak < 300,
        )


def load(sites, seconds=60):
    """Any reply but the expected one raises, and so ends the benchmark."""
    site = sites[-1]
    queries = corpus.queries(5_000, size=site.size)
    end, looks = time.monotonic() + seconds, []

    def read(first):
        assistant, count = Assistant(site), 0
        while time.monotonic() < end:
            assistant.recall(queries[(first + count) % len(queries)].text)
            count += 1
        return count

    def write(lead):
        assistant, accepted = Assistant(site), []
        while time.monotonic() < end:
            looks.append(lead.accept(proposal := assistant.propose()))
            accepted.append(proposal)
        return accepted

    leads = [Lead(site) for _ in range(4)]
    with ThreadPoolExecutor(20) as pool:
        readers = [pool.submit(read, 300 * n) for n in range(16)]
        writers = [pool.submit(write, lead) for lead in leads]
        peak = 0
        while time.monotonic() < end:
            peak = max(peak, site.memory() / MEGABYTE)
            time.sleep(1)
    reads = sum(reader.result() for reader in readers)
    accepted = [proposal for writer in writers for proposal in writer.result()]
    assistant = Assistant(site)
    lost = sum(assistant.api("GET", f"proposals/{n}")["entry_state"] != "current" for n in accepted)
    measured = (
        f"{reads:,} recalls, {len(accepted):,} acceptances ({sum(looks)} shown again), "
        f"no error, {lost} lost, {peak:.0f} MB"
    )
    yield (
        "16 readers and 4 writers for a minute",
        measured,
        "none lost, 500 MB",
        not lost and peak < 500,
    )


def slower(what, before, after, target):
    measured = f"{ms(before)} to {ms(after)}: {after / before:.1f} times"
    return what, measured, f"{target} times", after / before <= target


def ms(seconds):
    return f"{seconds * 1000:.1f} ms"
