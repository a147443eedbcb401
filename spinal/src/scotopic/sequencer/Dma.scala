package scotopic.sequencer

import scotopic.isa.Isa
import spinal.core._
import spinal.lib.bus.amba4.axi.Axi4Config

/** The shape of the DMA port. */
object Dma {
  val axi: Axi4Config = Axi4Config(
    addressWidth = 40,
    dataWidth = Isa.beatBits,
    useId = false,
    useRegion = false,
    useLock = false,
    useQos = false
  )
  val byteBits: Int = log2Up(axi.bytePerWord)
  val beatAddressBits: Int = axi.addressWidth - byteBits
}
