# SPDX-License-Identifier: BSD-3-Clause
"""Send images to a device in its hold, and tell its verdict from an older one."""

from collections import Counter
from http import HTTPStatus

from cna.update.image import AnyImage
from cna.update.job import Job
from cna.update.link import LookAgain, Status


class Uploader:
    def __init__(self, job: Job) -> None:
        self._job = job
        # The image of the last try.
        self.latest: AnyImage | None = None
        self._furthest: Counter[str] = Counter()
        self._may_resume = True
        # The status before an upload that was sent to its end, and if it was answered.
        self._sent: Status | None = None
        self._submitted = False

    def refusal_in(self, status: Status) -> str | None:
        sent, image = self._sent, self.latest
        if not (sent and image and status.same_boot_as(sent)) or status.update.upload:
            return None
        before, now = (each.update.banks[image.kind].problem for each in (sent, status))
        # Without an answer to the upload, the same result may be an older one's.
        if now and (self._submitted or now != before):
            return f"the device refused the {image.noun}: {now}"
        return None

    def send(self, image: AnyImage, status: Status) -> None:
        job, size = self._job, len(image.data)
        action = f"upload the {image.noun}"
        first = status.update.received_of(image.sha256, size) if self._may_resume else 0
        if first > self._furthest[image.kind]:
            self._furthest[image.kind] = first
            job.tries[action] = 0
        job.attempt(action)
        beginning = f"uploading the {image.noun}"
        job.say(f"resuming the upload at byte {first}" if first else beginning)
        self.latest, self._sent, self._submitted = image, None, False
        self._may_resume = True

        def on_progress(position: int) -> None:
            job.progress.uploading(job.device.label, position, size)
            if position == size:
                self._sent = status

        try:
            on_progress(first)
            job.link.upload(image, first, on_progress)
        except LookAgain as trouble:
            # The status does not say whether the agent will go on with it.
            self._may_resume = trouble.failure.http_status != HTTPStatus.CONFLICT
            raise
        finally:
            job.progress.upload_ended(job.device.label)
        self._submitted = True
        job.say("uploaded; waiting for the device to check and install it")
