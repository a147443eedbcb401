"""Computing on encrypted data. `docs/python.md` is the manual.

Bad arguments raise `ValueError` or `TypeError`, and what an appliance refuses raises `ApplianceError`.
"""

from . import bfv, distances, mife, modular, paillier
from ._client import Appliance, Client
from ._encryptor import Batch, Encryptor
from ._model import Model
from ._native import ApplianceError
from ._report import Report
from ._scheme import CURVES, Ciphertext, FunctionKey, KeySet, MasterKey, PublicKey

__all__ = [
    "CURVES",
    "Appliance",
    "ApplianceError",
    "Batch",
    "Ciphertext",
    "Client",
    "Encryptor",
    "FunctionKey",
    "KeySet",
    "MasterKey",
    "Model",
    "PublicKey",
    "Report",
    "bfv",
    "distances",
    "mife",
    "modular",
    "paillier",
]
