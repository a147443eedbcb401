package scotopic.sequencer

import scotopic.arithmetic.Timeline
import scotopic.core.{Cluster, CoreWrite, Multicast}
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._

/** Carries out one copy at a time, a row in each cycle, and holds the global memory.
  *
  * Every source on the chip answers as late as a core does, so a copy's time depends on its length alone. Every row
  * passes through one register, from which it goes to the cores, the global memory or DDR.
  */
class Mover(config: Config) extends Component {
  val io = new Bundle {

    /** Only while not `busy`. */
    val start = slave(Flow(Copy(config)))
    val busy = out(Bool())

    val coreRead = out(Multicast(HardType(UInt(Isa.dataAddressBits bits)), config.cores))
    val coreRow = in(Bits(config.width bits))
    val coreWrite = out(Multicast(HardType(CoreWrite(config.width)), config.cores))

    val ddrBeat = slave(Flow(Bits(Isa.beatBits bits)))
    val ddrHasRoom = in(Bool())
    val ddrReserve = out(Bool())
    val ddrRow = master(Flow(Bits(config.width bits)))
  }

  val copy = RegNextWhen(io.start.payload, io.start.valid)

  /** Steps through a copy's rows. */
  class Cursor(first: UInt, starts: Bool) extends Area {
    val step = Bool()
    val active = RegInit(False)
    val address = Reg(UInt(log2Up(config.globalWords.max(Isa.programRows).max(Isa.dataWords)) bits))
    val left = Reg(copy.length)
    when(step) {
      address := address + 1
      left := left - 1
      active := left =/= 1
    }
    when(io.start.valid) {
      address := first.resized
      left := io.start.length
      active := starts
    }
  }
  val reads = new Cursor(io.start.source, !io.start.isFrom("ddr"))
  val writes = new Cursor(io.start.destination, True)
  io.busy := writes.active

  reads.step := reads.active && (!copy.isTo("ddr") || io.ddrHasRoom)
  io.ddrReserve := reads.step && copy.isTo("ddr")
  io.coreRead.to := copy.sourceCore.andMask(reads.step)
  io.coreRead.message := reads.address.resized
  val read = new Timeline(reads.step, Cluster.readLatency)

  val row = Reg(Bits(config.width bits))

  val global = new Area {
    private val asked = Cluster.readLatency - 2
    val words = Mem(Bits(config.width bits), config.globalWords)
    val address = read.carry(reads.address.resize(words.addressWidth), 0, asked)
    val word = RegNextWhen(words.readSync(address, read(asked)), read(asked + 1))

    val written = RegNext(writes.step && copy.isTo("global")).init(False)
    words.write(RegNext(writes.address.resize(words.addressWidth)), RegNextWhen(row, writes.step), written)
  }

  // Beats shift in from the top, where a program row stays.
  val beat = Counter(config.beatsPerWord, io.ddrBeat.valid && !copy.isTo("program"))
  when(io.ddrBeat.valid) {
    row := io.ddrBeat.payload ## row.dropLow(Isa.beatBits)
  } elsewhen (read(Cluster.readLatency)) {
    row := Mux(copy.isFrom("data"), io.coreRow, Mux(copy.isFrom("global"), global.word, row.getZero))
  }
  val rowFromDdr = io.ddrBeat.valid && (copy.isTo("program") || beat.willOverflowIfInc)
  writes.step := RegNext(read(Cluster.readLatency) || rowFromDdr).init(False)

  io.coreWrite.to := copy.cores.andMask(writes.step)
  io.coreWrite.message.space := copy.to
  io.coreWrite.message.content.address := writes.address.resized
  io.coreWrite.message.content.row := row
  io.ddrRow.valid := writes.step && copy.isTo("ddr")
  io.ddrRow.payload := row
}
