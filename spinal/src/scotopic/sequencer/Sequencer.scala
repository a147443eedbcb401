package scotopic.sequencer

import scotopic.core.{CoreEvents, Reports, Requests}
import scotopic.dma.{DdrReader, DdrWriter, Dma}
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.{Axi4, Axi4ReadOnly}

object Sequencer {

  /** DDR counts as dead after 2 to this power cycles without progress. */
  val patienceBits: Int = 16

  object Phase extends SpinalEnum {
    val idle, opening, executing, draining, reporting = newElement()
  }
}

/** Runs jobs: it dispatches their commands in order, and sees to it that every job ends with a status.
  *
  * A refused command lets the commands before it finish. Any other fault also stops the cores. A copy that has begun
  * always runs to its end, because AXI cannot withdraw a burst. If DDR stops answering, the job ends all the same, and
  * later jobs start only once the ports are quiet again.
  */
class Sequencer(config: Config) extends Component {
  import Sequencer._

  val io = new Bundle {
    val commands = master(Axi4ReadOnly(Dma.axi))
    val data = Vec(master(Axi4(Dma.axi)), Isa.dataPorts)
    val window = in(Window())
    val job = slave(Flow(Job()))
    val completion = master(Flow(Completion()))
    val activity = out(Activity(config))
    val requests = out(Requests(config.width, config.cores))
    val reports = in(Reports(config.width, config.cores))
  }

  private def cores(event: CoreEvents => Bool): Bits = io.reports.events.map(event).asBits()

  val fetcher = new DdrReader(1, 1, Isa.beatIndexBits).setDefinitionName("Fetcher")
  val decoder = new Decoder(config)
  val lookahead = new Lookahead(config)
  val reader = new DdrReader(Isa.dataPorts, config.beatsPerWord, Isa.copy("length").width)
  val writer = new DdrWriter(Isa.dataPorts, config.beatsPerWord, Mover.rowLatency)
  val mover = new Mover(config)

  val phase = RegInit(Phase.idle)
  val executing = phase === Phase.executing
  val status = Reg(Bits(Isa.status.width bits))
  val aborting = RegInit(False)

  /** Taken when the job starts, so that a write to the registers cannot move the window under it. */
  val window = RegNextWhen(io.window, phase === Phase.idle)
  val job = RegNextWhen(io.job.payload, phase === Phase.idle)
  val dispatched = Reg(job.commands)

  /** The job's cycles, this one included. */
  val cycles = Reg(UInt(job.cycleLimit.getWidth + 1 bits)).init(1)
  when(io.job.valid)(cycles := cycles + 1)

  io.commands <> fetcher.io.axi(0)
  for ((port, index) <- io.data.zipWithIndex) {
    port.ar << reader.io.axi(index).ar
    port.r >> reader.io.axi(index).r
    port.aw << writer.io.axi(index).aw
    port.w << writer.io.axi(index).w
    port.b >> writer.io.axi(index).b
  }

  fetcher.io.cancel := !executing
  decoder.io.beats << fetcher.io.rows
  decoder.io.window := window
  lookahead.io.decoded << decoder.io.commands
  lookahead.io.written := writer.io.written
  lookahead.io.enable := executing
  reader.io.extents << lookahead.io.reads

  // What was read for commands that will never start is thrown away.
  reader.io.cancel := !executing && !mover.io.expectsDdr
  reader.io.rows.ready := mover.io.fromDdr.ready || reader.io.cancel
  mover.io.fromDdr.valid := reader.io.rows.valid
  mover.io.fromDdr.payload := reader.io.rows.payload
  writer.io.reserve << mover.io.ddrReserve
  writer.io.row := mover.io.ddrRow

  mover.io.coreRow := io.reports.row.payload
  mover.io.writeDue := io.reports.writeDue
  io.requests.read := mover.io.coreRead
  io.requests.write := mover.io.coreWrite
  io.requests.abort := aborting

  val busyCores = Reg(Bits(config.cores bits)).init(0)

  /** A command takes two cycles: one to find that it may go, and one to go. */
  val dispatch = new Area {
    val command = lookahead.io.commands
    val isSound = command.status === Isa.status("done")
    val coresAreIdle = (busyCores & (command.copy.cores | command.copy.sourceCore)) === 0

    /** The beats of the last copy from DDR. No write to them starts until it has its rows. */
    val loading = RegNextWhen(command.span, !mover.io.expectsDdr)
    val overtakes = command.writesDdr && mover.io.expectsDdr && command.span.overlaps(loading)
    val mayGo = (coresAreIdle || command.copy.isFill) && !overtakes &&
      Mux(command.isRun, mover.io.admitsRun, mover.io.admits)
    val isCleared = RegNext(command.isStall && isSound && mayGo).init(False)
    val fires = executing && isCleared
    val refuses = executing && command.valid && !isSound

    // Outside a job, whatever was prefetched is thrown away.
    command.ready := isCleared || !executing
    when(fires)(dispatched := dispatched + 1)

    val started = command.copy.cores.andMask(fires && command.isRun)
    busyCores := (busyCores & ~cores(_.finished)) | started
    io.requests.run.to := RegNext(started).init(0)
    io.requests.run.message := RegNextWhen(command.call, isCleared)

    mover.io.start.valid := fires && !command.isRun
    mover.io.start.payload := command.copy
    writer.io.start.valid := fires && command.writesDdr
    writer.io.start.payload := command.span.first
  }

  val ddr = new Area {
    val readBeats = RegNext((io.commands.r +: io.data.map(_.r)).map(_.fire).asBits()).init(0)
    val writeBeats = RegNext(io.data.map(_.w.fire).asBits()).init(0)
    val isAwaited = RegNext(fetcher.io.waiting || reader.io.waiting || writer.io.busy).init(False)

    val silence = Reg(UInt(patienceBits + 1 bits)).init(0)
    val isDead = silence.msb
    when(!isDead)(silence := silence + 1)
    when(readBeats.orR || writeBeats.orR || !isAwaited)(silence := 0)

    val failed = mover.io.failed || RegNext(writer.io.failed).init(False) || isDead
  }

  /** Only a new job ends the quiet, so it may be known a cycle late. */
  val isQuiet = RegNext(
    !Seq(fetcher.io.busy, decoder.io.busy, lookahead.io.busy, reader.io.busy, mover.io.busy, writer.io.busy).orR
  ).init(False)

  private def end(code: Bits): Unit = {
    status := code
    phase := Phase.draining
  }

  fetcher.io.extents.valid := False
  fetcher.io.extents.first := window.base + job.first
  fetcher.io.extents.more := (job.commands - 1).resized
  fetcher.io.extents.isNarrow := True
  val jobEnd = RegNext(io.job.first +^ io.job.commands)

  switch(phase) {
    is(Phase.idle) {
      status := Isa.status("done")
      dispatched := 0
      when(io.job.valid)(phase := Phase.opening)
    }
    is(Phase.opening) {
      when(!isQuiet) {
        when(ddr.isDead)(end(Isa.status("bus_error")))
      } elsewhen (jobEnd > window.beats) {
        end(Isa.status("outside_window"))
      } otherwise {
        fetcher.io.extents.valid := job.commands =/= 0
        phase := Phase.executing
      }
    }
    is(Phase.executing) {
      when(dispatched === job.commands)(phase := Phase.draining)
      when(dispatch.refuses)(end(dispatch.command.status))
    }
    is(Phase.draining) {
      when(busyCores === 0 && (isQuiet || (ddr.isDead && aborting)))(phase := Phase.reporting)
    }
    is(Phase.reporting) {
      phase := Phase.idle
      aborting := False
      cycles := 1
    }
  }

  // A fault here replaces a refused command's status, since it stems from an earlier command.
  val faults = Seq(
    "timeout" -> (cycles >= job.cycleLimit),
    "call_overflow" -> cores(_.callOverflow).orR,
    "bad_instruction" -> cores(_.badInstruction).orR,
    "bus_error" -> ddr.failed
  )
  for ((name, occurs) <- faults) when(occurs && !aborting && (executing || phase === Phase.draining)) {
    end(Isa.status(name))
    aborting := True
  }

  io.completion.valid := phase === Phase.reporting
  io.completion.status := status
  io.completion.cycles := cycles.sat(1)
  io.completion.command := dispatched

  io.activity.runningCores := cores(_.running)
  io.activity.multiplying := cores(_.multiplying)
  io.activity.issuing := cores(_.issuing)
  io.activity.readBeats := ddr.readBeats
  io.activity.writeBeats := ddr.writeBeats
}
