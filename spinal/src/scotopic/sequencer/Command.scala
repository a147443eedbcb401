package scotopic.sequencer

import scotopic.core.Call
import scotopic.dma.Dma
import scotopic.isa.{Config, Isa}
import spinal.core._

/** The fields of a copy command. An address in DDR is not among them. */
case class Copy(config: Config) extends Bundle {
  val from, to = Bits(Isa.space.width bits)

  /** It does not wait for its cores to be idle. */
  val isFill = Bool()

  /** The source core's bit, if the source is a core. */
  val sourceCore = Bits(config.cores bits)
  val cores = Bits(config.cores bits)

  /** The number of rows less one. */
  val more = UInt(Isa.copy("length").width bits)
  val source, destination = UInt(config.rowAddressBits bits)

  def isFrom(space: String): Bool = from === Isa.space(space)
  def isTo(space: String): Bool = to === Isa.space(space)
}

/** The first and the last of some beats in DDR. */
case class Span() extends Bundle {
  val first, last = UInt(Dma.beatAddressBits bits)

  def overlaps(that: Span): Bool = first <= that.last && that.first <= last
}

/** A command, with the verdict on it. A run's cores stand in `copy.cores`. */
case class Command(config: Config) extends Bundle {
  val status = Bits(Isa.status.width bits)
  val isRun = Bool()
  val call = Call()
  val copy = Copy(config)

  /** It is a sound copy from DDR, or to it, of these beats. */
  val readsDdr, writesDdr = Bool()
  val span = Span()
}
