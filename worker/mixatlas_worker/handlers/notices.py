from mixatlas_server.schedules.models import Notice
from mixatlas_server.schedules.notices import channel_of
from mixatlas_worker.context import JobContext


def send_notice(job: JobContext) -> None:
    notice = job.subject(Notice)
    channel = channel_of(job.db, notice.project_id, notice.recipient)
    job.progress("Sending", 0)
    channel.send(notice.title, notice.body, warning=True)
