"""A PCA9685 at 0x40 on bus 1, after its data sheet. Its registers outlive the process."""

import errno
import os
from pathlib import Path

MODE1, PRESCALE, SLEEP, AUTO_INCREMENT = 0x00, 0xFE, 0x10, 0x20


class SMBus:
    def __init__(self, bus):
        if bus != 1:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory")
        self._registers = Path(os.environ["CHIP"]).open("r+b", buffering=0)  # noqa: SIM115

    def read_byte_data(self, address, register):
        if address != 0x40:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        return os.pread(self._registers.fileno(), 1, register)[0]

    def write_byte_data(self, address, register, value):
        if self.read_byte_data(address, MODE1) & SLEEP or register != PRESCALE:
            os.pwrite(self._registers.fileno(), bytes([value]), register)

    def write_i2c_block_data(self, address, register, values):
        increments = self.read_byte_data(address, MODE1) & AUTO_INCREMENT
        os.pwrite(self._registers.fileno(), bytes(values if increments else values[-1:]), register)
