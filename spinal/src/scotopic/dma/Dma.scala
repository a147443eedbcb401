package scotopic.dma

import scotopic.isa.Isa
import spinal.core._
import spinal.lib.bus.amba4.axi.{Axi4Ax, Axi4Config}

/** The shape of the DMA ports.
  *
  * A port moves a beat in a cycle, and the fabric a whole row. So a transfer is cut into stripes, which go to the ports
  * in turn. A port has a slot for each stripe that it has taken, and holds its rows until they are all there.
  */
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

  val rowIndexBits: Int = log2Up(Isa.stripeRows)
  val slotBits: Int = log2Up(Isa.portStripes)

  /** Counts the stripes that have passed one stage of a port. */
  def pointer(): UInt = Reg(UInt(slotBits + 1 bits)).init(0)

  def slot(pointer: UInt): UInt = pointer.resize(slotBits)
}

/** A run of beats. [[Bursts]] makes AXI transactions of it. */
case class Burst() extends Bundle {
  val first = UInt(Dma.beatAddressBits bits)

  /** The number of beats less one. */
  val more = UInt(log2Up(Dma.pageBeats) bits)

  def moreToPageEnd: UInt = ~first.resize(more.getWidth)
  def crossesPage: Bool = more > moreToPageEnd

  /** A narrow channel takes several transfers for each beat. */
  def drive(channel: Axi4Ax): Unit = {
    val sizeBits = log2Up(channel.config.bytePerWord)
    channel.addr := (first << Dma.byteBits).resized
    channel.len := (more ## B((BigInt(1) << Dma.byteBits - sizeBits) - 1, Dma.byteBits - sizeBits bits)).asUInt.resized
    channel.size := sizeBits
    channel.setBurstINCR()
    // Normal, non-cacheable and not bufferable: a write's response must come from its final destination.
    channel.cache := B"0010"
    // Unprivileged, non-secure data.
    channel.prot := B"010"
  }
}

/** Rows that follow each other in DDR. */
case class Extent(countBits: Int) extends Bundle {
  val first = UInt(Dma.beatAddressBits bits)

  /** The number of rows less one. */
  val more = UInt(countBits bits)

  /** A row is a single beat, as one of a program is. */
  val isNarrow = Bool()
}

/** The part of a transfer that one port takes at a time. */
case class Stripe() extends Bundle {
  val rows = Extent(Dma.rowIndexBits)
  val endsTransfer = Bool()

  def beats(rowBeats: Int): Burst = {
    val beats = Burst()
    val wide = Vec.tabulate(Isa.stripeRows)(more => U((more + 1) * rowBeats - 1, beats.more.getWidth bits))
    beats.first := rows.first
    beats.more := Mux(rows.isNarrow, rows.more.resize(beats.more.getWidth), wide(rows.more))
    beats
  }
}

/** A row from DDR. A narrow one has its beat in every place. */
case class ReadRow(rowBeats: Int) extends Bundle {
  val data = Bits(rowBeats * Isa.beatBits bits)

  /** DDR refused some beat of its stripe. */
  val failed = Bool()
  val endsStripe, endsTransfer = Bool()
}
