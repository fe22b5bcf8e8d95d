"""The tables.

Events and their texts are the truth. The serving tables are a projection of them
(`memory.ledger.projection`), so nothing else writes to those.
"""

from memory.models import imports, scans
from memory.models.assignments import Assignment, Owner
from memory.models.commits import Commit
from memory.models.conflicts import Conflict
from memory.models.destinations import Destination, Occasion, Outbox, Service
from memory.models.divergences import Check, Closure, Outcome
from memory.models.entries import EndsKind, Entry, Episode, Kind, State
from memory.models.events import (
    Alert,
    DeletedLedger,
    Event,
    FailedComparison,
    Head,
    Key,
    PrivateKey,
    Remainder,
    Text,
    Verification,
)
from memory.models.motions import Fate, Motion, MotionKind
from memory.models.people import (
    Actor,
    ActorType,
    Assistant,
    Door,
    Invitation,
    Membership,
    Person,
    Policy,
    Project,
    Role,
    Token,
)
from memory.models.proposals import Batch, Proposal, ProposalKind, Status
from memory.models.receipts import Choice, Readership, Receipt, ReceiptKind, Usage
from memory.models.threads import Answer, Comment, Look
