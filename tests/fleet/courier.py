# SPDX-License-Identifier: BSD-3-Clause
"""A courier of cna/courier.h between a rig and a card, honest or not."""

import struct
from typing import NamedTuple

from rpmb_card import WRITE, Frame

TOPIC, VERSION = 1, 1
HELLO, ANSWER, FAILED, BYE, CARRY, IDLE = range(6)
HEAD = struct.Struct("<3BxI")
_STEPS_MAX = 5000


class Message(NamedTuple):
    kind: int
    id: int = 0
    frame: bytes = b""

    def __bytes__(self):
        return HEAD.pack(TOPIC, VERSION, self.kind, self.id) + self.frame

    @classmethod
    def parse(cls, raw):
        topic, version, kind, number = HEAD.unpack_from(raw)
        assert (topic, version) == (TOPIC, VERSION)
        assert (kind, len(raw) - HEAD.size) in ((CARRY, 512), (IDLE, 0))
        return cls(kind, number, raw[HEAD.size :])

    @property
    def is_write(self):
        return self.kind == CARRY and Frame.parse(self.frame).type == WRITE


def honest(courier, message):
    """A conduct takes a CARRY, and returns the messages to send for it."""
    return [Message(ANSWER, message.id, courier.card.exchange(message.frame))]


def withholds(courier, message):
    return []


def withholds_answer(courier, message):
    honest(courier, message)
    return []


def fails(courier, message):
    return [Message(FAILED, message.id)]


def truncates(courier, message):
    return [bytes(answer)[:-1] for answer in honest(courier, message)]


def replays(courier, message):
    """Carries nothing, and offers every answer that the card has ever given."""
    return [Message(ANSWER, message.id, frame) for frame in courier.answers]


def reorders(courier, message):
    """Gives the card all earlier requests first, from the newest back."""
    for request in reversed(courier.requests[:-1]):
        courier.card.exchange(request)
    return honest(courier, message)


def forges(courier, message):
    """Answers as a card would that has another key."""
    answer = Frame.parse(courier.card.copy().exchange(message.frame))
    return [Message(ANSWER, message.id, bytes(answer.signed(bytes(32))))]


def on_writes(conduct):
    return lambda courier, message: (conduct if message.is_write else honest)(
        courier, message
    )


class Courier:
    """It acts only when called. `conduct` may be changed at any time."""

    def __init__(self, rig, card, conduct=honest):
        self.rig, self.card, self.conduct = rig, card, conduct
        self.requests, self.answers = [], []  # Every frame that it has seen.
        self.is_idle = False  # The agent's last word was IDLE.
        self._heard_us = None

    def send(self, message):
        if isinstance(message, Message) and message.kind == ANSWER:
            self.answers += [message.frame] * (message.frame not in self.answers)
        if not self.rig.send_message(bytes(message)):
            # The agent takes nothing while its own messages wait.
            while self.rig.take_message():
                pass
            assert self.rig.send_message(bytes(message))

    def take(self):
        raw = self.rig.take_message()
        return Message.parse(raw) if raw else None

    def hello(self):
        self.send(Message(HELLO))
        self._heard_us = self.rig.settle().now_us

    def bye(self):
        self.send(Message(BYE))
        self.forget()

    def forget(self):
        """As when it has just started."""
        self._heard_us, self.is_idle = None, False

    def step(self):
        """Deals with one message. False if there is none."""
        message = self.take()
        now_us = self.rig.settle().now_us
        if message is None:
            if self._heard_us is not None and now_us - self._heard_us < 1_000_000:
                return False
            self.hello()
            return True
        self._heard_us, self.is_idle = now_us, message.kind == IDLE
        if message.kind == CARRY:
            self.requests.append(message.frame)
            for answer in self.conduct(self, message):
                self.send(answer)
        return True

    def carry(self):
        """Until the agent has no more to say. True if it said IDLE."""
        for _ in range(_STEPS_MAX):
            if not self.step():
                return self.is_idle
        raise AssertionError("the agent never lets its courier rest")


def exchange(loader, message):
    """The agent's answer on the message's topic, if any. It carries meanwhile."""
    answer = None
    loader.send(message)
    for raw in iter(loader.rig.take_message, b""):
        if raw[0] == message[0]:
            answer = raw
        elif (order := Message.parse(raw)).kind == CARRY:
            for reply in loader.conduct(loader, order):
                loader.send(reply)
    return answer
