"""statsforecast's AutoETS on histories in a .npy file; the forecasts replace them. Prints its processor seconds.

statsforecast holds pandas back, so this runs in an environment of its own.
"""

import sys
import time

import numpy as np
from statsforecast.models import AutoETS

histories = np.load(sys.argv[1])
began = time.process_time()
forecasts = [AutoETS(season_length=12).forecast(np.trim_zeros(each, "f"), 12)["mean"] for each in histories]
print(time.process_time() - began)
np.save(sys.argv[1], np.maximum(forecasts, 0))
