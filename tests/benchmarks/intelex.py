"""scikit-learn-intelex's sweep over k, on the rows in a .npy file. Prints its seconds."""

import sys
import time

import numpy as np
from sklearnex.cluster import KMeans

x = np.load(sys.argv[1])
KMeans(2).fit(x)
began = time.perf_counter()
for k in range(2, 11):
    KMeans(k, n_init=25, random_state=0).fit(x)
print(time.perf_counter() - began)
