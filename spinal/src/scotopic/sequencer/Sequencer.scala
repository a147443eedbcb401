package scotopic.sequencer

import scotopic.core.{CoreEvents, Reports, Requests}
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4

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
  * later jobs start only once the port is quiet again.
  */
class Sequencer(config: Config) extends Component {
  import Sequencer._

  val io = new Bundle {
    val ddr = master(Axi4(Dma.axi))
    val window = in(Window())
    val job = slave(Flow(Job()))
    val completion = master(Flow(Completion()))
    val activity = out(Activity(config))
    val requests = out(Requests(config.width, config.cores))
    val reports = in(Reports(config.width, config.cores))
  }

  private def cores(event: CoreEvents => Bool): Bits = io.reports.events.map(event).asBits()

  val reader = new DdrReader
  val writer = new DdrWriter(config.width)
  val decoder = new Decoder(config)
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

  io.ddr.ar << reader.io.axi.ar
  io.ddr.r >> reader.io.axi.r
  io.ddr.aw << writer.io.axi.aw
  io.ddr.w << writer.io.axi.w
  io.ddr.b >> writer.io.axi.b
  reader.io.stopFetching := phase === Phase.draining
  decoder.io.beats << reader.io.commands
  decoder.io.window := window

  mover.io.coreRow := io.reports.row.payload
  mover.io.ddrBeat << reader.io.data.translateWith(reader.io.data.data)
  mover.io.ddrHasRoom := writer.io.hasRoom
  writer.io.reserve := mover.io.ddrReserve
  writer.io.rows << mover.io.ddrRow
  io.requests.read := mover.io.coreRead
  io.requests.write := mover.io.coreWrite
  io.requests.abort := aborting

  val copying = mover.io.busy || writer.io.busy
  val busyCores = Reg(Bits(config.cores bits)).init(0)

  val dispatch = new Area {
    val command = decoder.io.commands
    val isSound = command.status === Isa.status("done")
    val mayGo = !copying && (busyCores & (command.copy.cores | command.copy.sourceCore)) === 0
    val fires = executing && command.valid && isSound && mayGo
    val refuses = executing && command.valid && !isSound
    // Outside a job, whatever was prefetched is thrown away.
    command.ready := fires || !executing
    when(fires)(dispatched := dispatched + 1)

    val started = command.copy.cores.andMask(fires && command.isRun)
    busyCores := (busyCores & ~cores(_.finished)) | started
    io.requests.run.to := RegNext(started).init(0)
    io.requests.run.message := RegNextWhen(command.call, command.valid)

    mover.io.start.valid := fires && !command.isRun
    mover.io.start.payload := command.copy
    reader.io.dataExtent.valid := mover.io.start.valid && command.copy.isFrom("ddr")
    reader.io.dataExtent.payload := command.extent
    writer.io.extent.valid := mover.io.start.valid && command.copy.isTo("ddr")
    writer.io.extent.payload := command.extent
  }

  val ddr = new Area {
    val readBeat = RegNext(io.ddr.r.fire).init(False)
    val writeBeat = RegNext(io.ddr.w.fire).init(False)
    val silence = Reg(UInt(patienceBits + 1 bits)).init(0)
    val isDead = silence.msb
    when(!isDead)(silence := silence + 1)
    when(readBeat || writeBeat || !(reader.io.waiting || writer.io.busy))(silence := 0)

    val failed = (reader.io.data.valid && reader.io.data.failed) || writer.io.failed || isDead
  }
  val isQuiet = !copying && !reader.io.fetching && !decoder.io.busy

  private def end(code: Bits): Unit = {
    status := code
    phase := Phase.draining
  }

  reader.io.commandExtent.valid := False
  reader.io.commandExtent.first := window.base + job.first
  reader.io.commandExtent.more := (job.commands - 1).resized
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
        reader.io.commandExtent.valid := job.commands =/= 0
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
  io.activity.readBeat := ddr.readBeat
  io.activity.writeBeat := ddr.writeBeat
}
