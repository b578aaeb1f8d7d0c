"""The typed client. It imports nothing of the server, whose package names a user's own script may shadow."""

from swarmcast.client.client import Client as Client
from swarmcast.client.errors import JobFailedError as JobFailedError
from swarmcast.client.errors import NotFoundError as NotFoundError
from swarmcast.client.errors import ServiceError as ServiceError
from swarmcast.client.errors import SwarmcastError as SwarmcastError
from swarmcast.client.errors import UnreachableError as UnreachableError
from swarmcast.client.errors import WaitTimeoutError as WaitTimeoutError
from swarmcast.client.results import Comparison as Comparison
from swarmcast.client.results import Dataset as Dataset
from swarmcast.client.results import FareAdjustment as FareAdjustment
from swarmcast.client.results import FarePlan as FarePlan
from swarmcast.client.results import Forecast as Forecast
from swarmcast.client.results import Job as Job
from swarmcast.client.results import Model as Model
from swarmcast.client.results import Predictions as Predictions
from swarmcast.client.results import Tracking as Tracking
