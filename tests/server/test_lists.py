import random
from datetime import timedelta

from sqlalchemy import select

from mixatlas_server.accounts.service import create_user
from mixatlas_server.activity.endpoints import list_activity
from mixatlas_server.activity.models import Activity
from mixatlas_server.database.columns import now
from mixatlas_server.projects import access
from mixatlas_server.projects.models import Project
from mixatlas_server.projects.service import create_project
from mixatlas_server.web.paging import Window


def test_the_shortcut_through_a_long_list_gives_the_same_pages_as_sorting_it(db, monkeypatch):
    monkeypatch.setattr(access, "_QUICKLY_SORTED", 0)
    user, other = (create_user(db, f"{name}@example.org", name, is_admin=False) for name in "ab")
    create_project(db, user, "Second")
    db.commit()
    hidden = db.scalar(select(Project.id).filter_by(home_of=other.id))
    projects, rng, start = [None, *db.scalars(select(Project.id))], random.Random(0), now()
    rows = [
        Activity(
            created_at=start - timedelta(seconds=rng.randrange(40)),  # With ties.
            project_id=rng.choice(projects),
            subject_id=user.id,
            action="acted",
        )
        for _ in range(200)
    ]
    db.add_all(rows)
    db.commit()
    own = sorted((row.created_at, row.id) for row in rows if row.project_id != hidden)[::-1]
    for window in (Window(1, 0), Window(10, 0), Window(7, 30), Window(50, 120)):
        page = list_activity(db, user, window)
        assert [(item.created_at, item.id) for item in page.items] == own[window.slice]
        assert page.total == len(own)
