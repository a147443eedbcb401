package scotopic.core

import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** A row for one of a core's memories. */
case class RowWrite(rowBits: Int) extends Bundle {
  val address = UInt(log2Up(Isa.dataWords.max(Isa.programRows)) bits)
  val row = Bits(rowBits bits)
}

/** A row and the memory that it is for. A program row stands in the top beat. */
case class CoreWrite(width: Int) extends Bundle {
  val space = Bits(Isa.space.width bits)
  val content = RowWrite(width)
}

/** A message, and one bit for each core that is to receive it. */
case class Multicast[T <: Data](kind: HardType[T], cores: Int) extends Bundle {
  val to = Bits(cores bits)
  val message = kind()

  def register(source: Multicast[T]): Unit = {
    to := RegNext(source.to).init(0)
    message := RegNextWhen(source.message, source.to.orR)
  }

  def select(source: Multicast[T], first: Int): Unit = {
    to := source.to(first, cores bits)
    message := source.message
  }
}

/** What the sequencer asks of some cores. It addresses only idle ones, except to abort or to fill data memory. */
case class Requests(width: Int, cores: Int) extends Bundle {
  val write = Multicast(HardType(CoreWrite(width)), cores)
  val read = Multicast(HardType(UInt(Isa.dataAddressBits bits)), cores)
  val run = Multicast(HardType(Call()), cores)
  val abort = Bool()

  def isActive: Bool = (write.to | read.to | run.to).orR || abort

  /** The requests to `count` cores from `first` on. */
  def slice(first: Int, count: Int): Requests = {
    val part = Requests(width, count)
    part.write.select(write, first)
    part.read.select(read, first)
    part.run.select(run, first)
    part.abort := abort
    part
  }

  def staged: Requests = {
    val next = Requests(width, cores)
    next.write.register(write)
    next.read.register(read)
    next.run.register(run)
    next.abort := RegNext(abort).init(False)
    next
  }
}

/** What one core did in one cycle. */
case class CoreEvents() extends Bundle {
  val finished, badInstruction, callOverflow, running, multiplying, issuing = Bool()
}

/** What some cores tell the sequencer. At most one of them answers a read in any cycle. */
case class Reports(width: Int, cores: Int) extends Bundle {
  val row = Flow(Bits(width bits))
  val events = Vec(CoreEvents(), cores)

  /** The cores whose data memory cannot take a row that is sent now. */
  val writeDue = Bits(cores bits)

  def staged: Reports = {
    val next = Reports(width, cores)
    next.row.valid := RegNext(row.valid).init(False)
    next.row.payload := RegNext(row.payload.andMask(row.valid))
    next.writeDue := RegNext(writeDue).init(0)
    next.events := Vec(events.map(core => RegNext(core).init(core.getZero)))
    next
  }
}

object Reports {
  def merge(parts: Seq[Reports]): Reports = {
    val all = Reports(parts.head.width, parts.map(_.cores).sum)
    val answering = parts.map(_.row.valid)
    all.row.valid := answering.orR
    all.row.payload := Vec(parts.map(_.row.payload)).read(OHToUInt(answering))
    all.writeDue := Cat(parts.map(_.writeDue))
    all.events := Vec(parts.flatMap(_.events))
    all
  }
}
