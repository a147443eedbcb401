package scotopic.arithmetic

import spinal.core._

/** Goes round the addresses of a small memory while it `writes`, since a memory has no reset. */
class Sweep(val writes: Bool, addressBits: Int) extends Area {
  val address = Reg(UInt(addressBits bits))
  address := Mux(writes, address + 1, U(0))
}
