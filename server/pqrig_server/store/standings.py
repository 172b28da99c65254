"""Where each implementation stands now: one row a line of history, or a citation.

The rows are kept as reports arrive, so that no leaderboard's cost depends on the history's length.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from pqrig_core.report import Report
from pqrig_server.store.schema import commits, jobs, lines, points, reports, standings, submissions

_KEY = ("scheme", "target", "source", "implementation", "build")
_LOCKS = 2  # The first half of an advisory lock's key.
_ANCESTORS_SEARCHED = 1000
_KEPT = {"cycles", "nanoseconds", "stack_bytes", "constant_time", "twin", "hashing_share"}
_KEPT |= {"random_bytes", "batch", "cycles_per_key", "share_of_batch", "phases"}


@dataclass(frozen=True)
class Standing:
    report: Report  # Without profiles, samples or log.
    report_id: int
    report_ids: dict[str, int]  # By operation, since runs with --only add up.
    build: str
    line_id: int | None
    commit: str | None
    on_main: bool
    measured_at: datetime


def _brief(report: Report) -> dict[str, Any]:
    bulk = {"log", "regressions", "comparison", "against_silicon", "operations", "size", "reason"}
    return report.model_dump(mode="json", exclude=bulk, exclude_defaults=True) | {
        "reason": report.reason and report.reason.replace("\0", "")[:500],
        "size": report.size.model_dump(exclude={"symbols"}, exclude_none=True),
        "operations": {
            name: operation.model_dump(mode="json", include=_KEPT, exclude_none=True)
            for name, operation in report.operations.items()
        },
    }


def note(db: sa.Connection, report_id: int, job_id: int | None, report: Report) -> None:
    """Let a new report stand for its implementation, unless it is of older or unmerged code."""
    if report.status == "error" or report.fault == "input":
        return
    row: dict[str, Any] = report.model_dump(include=set(_KEY))
    if job_id is None:
        row |= {"build": report.series_key()[:16], "on_main": True}
    elif place := _place(db, job_id):
        row |= place
    else:
        return
    key = {name: row[name] for name in _KEY}
    db.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCKS, sa.func.hashtext(repr(key)))))
    now = db.execute(sa.select(standings).filter_by(**key)).first()
    if now and job_id and (now.on_main > row["on_main"] or _is_older(db, row, now)):
        return

    brief, report_ids = _brief(report), dict.fromkeys(report.operations, report_id)
    if now and job_id and _adds_to(Report.model_validate(now.brief), report):
        kept = now.brief["operations"].keys() - report_ids.keys()
        if any(now.brief["operations"][name]["constant_time"] == "leak" for name in kept):
            brief |= {name: now.brief.get(name) for name in ("status", "fault", "reason")}
        brief["operations"] = now.brief["operations"] | brief["operations"]
        report_ids = now.report_ids | report_ids
    row |= {"brief": brief, "report_id": report_id, "report_ids": report_ids}
    db.execute(insert(standings).values(row).on_conflict_do_update(index_elements=_KEY, set_=row))


def _place(db: sa.Connection, job_id: int) -> dict[str, Any] | None:
    uncommitted = submissions.c.commit.is_(None) & submissions.c.repository.is_not(None)
    query = sa.select(
        lines.c.build,
        points.c.line_id,
        submissions.c.commit,
        (points.c.merge_base.is_(None) & ~uncommitted).label("on_main"),
    ).select_from(jobs.join(submissions).join(points, jobs.c.point_id == points.c.id).join(lines))
    row = db.execute(query.where(jobs.c.id == job_id, jobs.c.rerun_for.is_(None))).first()
    return dict(row._mapping) if row else None


def _is_older(db: sa.Connection, new: dict[str, Any], now: sa.Row[*tuple[Any, ...]]) -> bool:
    """Whether the new commit is an ancestor of the standing one, as a late baseline is."""
    if not new["commit"] or not now.commit or new["commit"] == now.commit:
        return False
    if new["on_main"] and not now.on_main:
        return False
    ours = commits.c.implementation == now.implementation
    chain = sa.select(commits.c.parent).where(ours, commits.c.commit == now.commit)
    walk = chain.cte(recursive=True)
    walk = walk.union(sa.select(commits.c.parent).where(ours, commits.c.commit == walk.c.parent))
    near = sa.select(walk).limit(_ANCESTORS_SEARCHED).subquery()
    return bool(db.scalar(sa.select(sa.exists().where(near.c.parent == new["commit"]))))


def _adds_to(old: Report, new: Report) -> bool:
    """Whether both are timed runs of one image under one set-up. A failure is never covered up."""
    same = (old.submission_digest, old.setup) == (new.submission_digest, new.setup)
    timed = all(each.status == "passed" or each.fault == "leak" for each in (old, new))
    return same and timed and old.submission_digest is not None


def fill(db: sa.Connection) -> None:
    """For a database from before this table: take each series' latest report."""
    if db.scalar(sa.select(sa.exists().select_from(standings))):
        return
    submitted = sa.select(sa.func.max(reports.c.id)).outerjoin(jobs)
    latest = submitted.where(jobs.c.rerun_for.is_(None)).group_by(reports.c.series_id)
    for report_id in sorted(db.scalars(latest)):
        row = db.execute(sa.select(*reports.c["job_id", "body"]).filter_by(id=report_id)).one()
        note(db, report_id, row.job_id, Report.model_validate(row.body))


def among(db: sa.Connection, **equal: str | int) -> list[Standing]:
    query = sa.select(standings, reports.c.created_at).join(reports)
    query = query.where(*(standings.c[name] == value for name, value in equal.items()))
    return [
        Standing(
            Report.model_validate(row.brief),
            row.report_id,
            row.report_ids,
            row.build,
            row.line_id,
            row.commit,
            row.on_main,
            row.created_at,
        )
        for row in db.execute(query.order_by(standings.c.implementation, standings.c.build))
    ]


def subjects(db: sa.Connection) -> list[sa.Row[*tuple[Any, ...]]]:
    """Each scheme and target that has a leaderboard, with how many are `ours` and `published`."""
    published = standings.c.source == "published"
    query = sa.select(
        *standings.c["scheme", "target"],
        sa.func.count().filter(~published).label("ours"),
        sa.func.count().filter(published).label("published"),
    )
    return list(db.execute(query.group_by("scheme", "target")))


def operations(db: sa.Connection) -> list[str]:
    return list(db.scalars(sa.select(sa.func.jsonb_object_keys(standings.c.report_ids)).distinct()))


def fastest(db: sa.Connection, operation: str) -> list[tuple[int, Report]]:
    """For each scheme, target, source and unit, the fastest that passed and showed no leak."""
    # The concatenation and the offset have PostgreSQL decompress a brief once, and not at each use.
    brief = standings.c.brief.concat(sa.text("'{}'")).label("brief")
    rows = sa.select(*standings.c[_KEY], brief).where(standings.c.report_ids.has_key(operation))
    row = rows.offset(0).subquery()
    figures = row.c.brief["operations"][operation]
    cycles, time = (figures[unit]["median"].astext for unit in ("cycles", "nanoseconds"))
    count = sa.func.coalesce(figures["cycles_per_key"].astext, cycles, time).cast(sa.BigInteger)
    leaks = sa.func.jsonb_path_exists(
        row.c.brief, sa.text("""'$.operations.*.constant_time ? (@ == "leak")'""")
    )
    timed = sa.select(*row.c[_KEY], cycles.is_(None).label("in_time"), count.label("count"))
    timed = timed.where(count.is_not(None), row.c.brief["status"].astext == "passed", ~leaks)
    each = timed.offset(0).subquery()
    place = sa.func.row_number().over(
        partition_by=[*each.c["scheme", "target", "source", "in_time"]],
        order_by=[*each.c["count", "implementation", "build"]],
    )
    placed = sa.select(*each.c[_KEY], place.label("place")).subquery()
    winners = sa.select(*placed.c[_KEY]).where(placed.c.place == 1)
    query = sa.select(standings.c.report_ids[operation].label("id"), standings.c.brief)
    found = db.execute(query.where(sa.tuple_(*standings.c[_KEY]).in_(winners)))
    return [(id, Report.model_validate(brief)) for id, brief in found]
