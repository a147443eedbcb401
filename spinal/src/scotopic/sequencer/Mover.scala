package scotopic.sequencer

import scotopic.arithmetic.Timeline
import scotopic.core.{Cluster, CoreWrite, Multicast}
import scotopic.dma.ReadRow
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._

object Mover {

  /** Cycles from reading a row on the chip to the register that it leaves from. */
  val rowLatency: Int = Cluster.readLatency + 1
}

/** Carries out copies, a row in each cycle, and holds the global memory.
  *
  * One half gathers rows from the chip's memories, and the other scatters rows to them. A copy to DDR needs only the
  * first and a copy from DDR only the second, so those two overlap. Every source on the chip answers as late as a core
  * does, so a copy's time does not depend on it.
  */
class Mover(config: Config) extends Component {
  val io = new Bundle {

    /** The next command. It is valid only if `admits` held a cycle ago. */
    val start = slave(Flow(Copy(config)))

    /** No copy under way needs the same half or memory; or, for a run, the same core. */
    val admits, admitsRun = out(Bool())
    val busy = out(Bool())

    val coreRead = out(Multicast(HardType(UInt(Isa.dataAddressBits bits)), config.cores))
    val coreRow = in(Bits(config.width bits))
    val coreWrite = out(Multicast(HardType(CoreWrite(config.width)), config.cores))
    val writeDue = in(Bits(config.cores bits))

    val fromDdr = slave(Stream(ReadRow(config.beatsPerWord)))

    /** A copy is yet to take its last row from DDR. */
    val expectsDdr = out(Bool())
    val failed = out(Bool())

    val ddrReserve = master(Stream(Bool()))
    val ddrRow = out(Bits(config.width bits))
  }

  private val next = io.start.payload

  /** What a half is doing. Its cores and `isGlobal` are clear while it is idle. */
  class Half(starts: Bool, first: UInt, named: Bits, namesGlobal: Bool) extends Area {
    val step, isLast = Bool()
    val active, isGlobal = RegInit(False)
    val cores = Reg(Bits(config.cores bits)).init(0)
    val address = Reg(first)

    when(step)(address := address + 1)
    when(!active)(address := first)
    when(step && isLast) {
      active := False
      isGlobal := False
      cores := 0
    }
    when(starts) {
      active := True
      isGlobal := namesGlobal
      cores := named
    }
  }

  val gather = new Half(io.start.valid && !next.isFrom("ddr"), next.source, next.sourceCore, next.isFrom("global")) {
    val toDdr = RegNextWhen(next.isTo("ddr"), !active)
    val more = Reg(next.more)
    isLast.setAsReg()
    when(step) {
      more := more - 1
      isLast := more === 1
    }
    when(!active) {
      more := next.more
      isLast := next.more === 0
    }

    step := active && (!toDdr || io.ddrReserve.ready)
    io.ddrReserve.valid := active && toDdr
    io.ddrReserve.payload := isLast
    io.coreRead.to := cores.andMask(step)
    io.coreRead.message := address.resized
  }

  val ofCore = new Timeline(io.coreRead.to.orR, Cluster.readLatency)
  val ofGlobal = new Timeline(gather.step && gather.isGlobal, Cluster.readLatency - 1)
  val staying = new Timeline(gather.step && !gather.toDdr, Mover.rowLatency)
  val ending = new Timeline(gather.step && !gather.toDdr && gather.isLast, Mover.rowLatency)
  val gathered = Reg(Bits(config.width bits))
  io.ddrRow := gathered

  val scatter = new Half(io.start.valid && !next.isTo("ddr"), next.destination, next.cores, next.isTo("global")) {
    val space = RegNextWhen(next.to, !active)
    val fromDdr = RegNextWhen(next.isFrom("ddr"), !active)
    val expectsDdr = RegInit(False)

    // A running core writes its results first, and rows take the cycles that it leaves.
    io.fromDdr.ready := expectsDdr && (cores & io.writeDue) === 0
    expectsDdr.clearWhen(io.fromDdr.fire && io.fromDdr.endsTransfer).setWhen(io.start.valid && next.isFrom("ddr"))
    io.expectsDdr := expectsDdr
    io.failed := RegNext(io.fromDdr.fire && io.fromDdr.failed).init(False)

    val row = Reg(Bits(config.width bits))
    when(active)(row := Mux(fromDdr, io.fromDdr.data, gathered))
    step := RegNext(io.fromDdr.fire || staying(Mover.rowLatency)).init(False)
    isLast := RegNext(Mux(expectsDdr, io.fromDdr.endsTransfer, ending(Mover.rowLatency)))

    io.coreWrite.to := cores.andMask(step)
    io.coreWrite.message.space := space
    io.coreWrite.message.content.address := address.resized
    io.coreWrite.message.content.row := row
  }

  val global = new Area {
    private val asked = Cluster.readLatency - 2
    val words = Mem(Bits(config.width bits), config.globalWords)
    val address = ofGlobal.carry(gather.address.resize(words.addressWidth), 0, asked)
    val writes = new Timeline(scatter.step && scatter.isGlobal, 2)
    words.write(RegNext(scatter.address.resize(words.addressWidth)), RegNextWhen(scatter.row, writes(0)), writes(1))

    // It reads again after each write, so the memory's output keeps no word that a wipe has removed.
    val word = RegNext(words.readSync(address, ofGlobal(asked) || writes(2)).andMask(ofGlobal(asked + 1)))
  }

  gathered := io.coreRow.andMask(ofCore(Cluster.readLatency)) | global.word

  io.admitsRun := ((next.cores | next.sourceCore) & (gather.cores | scatter.cores)) === 0
  io.admits := io.admitsRun && (next.isFrom("ddr") || !gather.active) && (next.isTo("ddr") || !scatter.active) &&
    !((next.isFrom("global") || next.isTo("global")) && (gather.isGlobal || scatter.isGlobal))
  io.busy := gather.active || scatter.active
}
