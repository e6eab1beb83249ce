"""τ-bench and τ²-bench (Sierra Research): upstream's score, and beside it one that can be believed."""

from benchmarks.tau.domains.airline import AIRLINE
from benchmarks.tau.domains.mock import MOCK
from benchmarks.tau.domains.retail import RETAIL
from benchmarks.tau.domains.telecom import TELECOM
from benchmarks.tau.tau import Tau
from benchmarks.tau.tau2 import Tau2, Tau2Solo
from green_agent import Suite

tau_retail = Tau(RETAIL, ("test", "dev", "train"))
tau_airline = Tau(AIRLINE, ("test",))
tau = Suite("tau", "τ-bench: airline and retail in one run.", [tau_airline, tau_retail])

tau2_retail = Tau2(RETAIL, "returns, exchanges and changes to orders", judged=True)
tau2_airline = Tau2(AIRLINE, "bookings, changes and cancellations")
tau2_telecom = Tau2(TELECOM, "technical support, where the user works the phone")
tau2_telecom_solo = Tau2Solo(TELECOM)
tau2_mock = Tau2(MOCK, "ten small tasks that test a set-up")
tau2 = Suite("tau2", "τ²-bench: airline, retail and telecom in one run.", [tau2_airline, tau2_retail, tau2_telecom])
