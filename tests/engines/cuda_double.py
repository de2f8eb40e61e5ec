"""The part of `pycuda.driver` that runners use. As on a GPU, queued work happens later."""

import numpy as np


class Error(Exception):
    pass


class OutOfMemory(Error):
    pass


class Driver:
    Error, MemoryError = Error, OutOfMemory

    def __init__(self):
        self.memory, self.streams, self.pinned = {}, {}, []
        self.full, self.driver_version, self.gpu_name = False, 12060, "Orin"

    def get_driver_version(self):
        return self.driver_version

    def get_version(self):
        return 12, 6, 0

    def Device(self, number):
        return Device(self.gpu_name)

    def Stream(self):
        stream = Stream(len(self.streams) + 1)
        self.streams[stream.handle] = stream
        return stream

    def mem_alloc(self, size):
        if self.full:
            raise OutOfMemory("cuMemAlloc failed: out of memory")
        address = (len(self.memory) + 1) << 32
        self.memory[address] = np.full(size, 0xFF, np.uint8)
        return address

    def pagelocked_empty(self, shape, dtype):
        self.pinned.append(np.full(shape, 77, dtype))
        return self.pinned[-1]

    def memcpy_htod(self, address, array):
        self._span(address, array.nbytes)[:] = np.frombuffer(array.tobytes(), np.uint8)

    def memcpy_dtoh(self, array, address):
        array[...] = self._span(address, array.nbytes).view(array.dtype).reshape(array.shape)

    def memcpy_htod_async(self, address, array, stream):
        assert any(array is pinned for pinned in self.pinned), "a pageable copy would block"
        stream.queue.append(lambda: self.memcpy_htod(address, array))

    def memcpy_dtoh_async(self, array, address, stream):
        assert any(array is pinned for pinned in self.pinned), "a pageable copy would block"
        stream.queue.append(lambda: self.memcpy_dtoh(array, address))

    def memcpy_dtod_async(self, target, source, size, stream):
        stream.queue.append(lambda: self.memcpy_htod(target, self._span(source, size)))

    def _span(self, address, size):
        offset = address & 0xFFFFFFFF
        span = self.memory[address - offset][offset : offset + size]
        assert len(span) == size, "past the end of an allocation"
        return span


class Device:
    def __init__(self, name):
        self.name = lambda: name

    def compute_capability(self):
        return 8, 7


class Stream:
    def __init__(self, handle):
        self.handle, self.queue = handle, []

    def is_done(self):
        """One step is done between one look and the next."""
        if self.queue:
            self.queue.pop(0)()
        return not self.queue

    def synchronize(self):
        while not self.is_done():
            pass


class DeviceArray:
    """An `engines.runner.DeviceTensor`, `offset` bytes into an allocation."""

    def __init__(self, driver, values, offset=0):
        self._driver, self.shape, self.dtype = driver, values.shape, values.dtype
        self._allocation = driver.mem_alloc(values.nbytes + offset)
        self.address = int(self._allocation) + offset
        driver.memcpy_htod(self.address, values)

    def __array__(self, dtype=None, copy=None):
        values = np.empty(self.shape, self.dtype)
        self._driver.memcpy_dtoh(values, self.address)
        return values
