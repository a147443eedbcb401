package scotopic.sequencer

import scotopic.isa.Isa
import spinal.core._
import spinal.lib.bus.amba4.axi.{Axi4Ax, Axi4Config}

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

  /** No AXI burst may cross a 4 KiB boundary. */
  val pageBeats: Int = 4096 / axi.bytePerWord
}

/** One AXI transaction. */
case class Burst() extends Bundle {
  val first = UInt(Dma.beatAddressBits bits)

  /** The number of beats less one. */
  val more = UInt(log2Up(Dma.pageBeats) bits)

  def drive(channel: Axi4Ax): Unit = {
    channel.addr := first << Dma.byteBits
    channel.len := more
    channel.size := Dma.byteBits
    channel.setBurstINCR()
    // Normal, non-cacheable and not bufferable: a write's response must come from its final destination.
    channel.cache := B"0010"
    // Unprivileged, non-secure data.
    channel.prot := B"010"
  }
}

/** A beat from DDR. */
case class ReadBeat() extends Bundle {
  val data = Bits(Isa.beatBits bits)
  val failed = Bool()
}
