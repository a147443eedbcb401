package scotopic.sequencer

import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4ReadOnly

object DdrReader {
  private val outstandingBursts = 8
  private val prefetchedCommands = 32
  private val commandBurst = 8
}

/** The DMA port's read side. It prefetches commands and reads for copies, which go first.
  *
  * Every beat that it asks for has a place to go, so it never holds up the read data channel.
  */
class DdrReader extends Component {
  import DdrReader._

  val io = new Bundle {
    val axi = master(Axi4ReadOnly(Dma.axi))
    val dataExtent, commandExtent = slave(Flow(Extent()))
    val data = master(Flow(ReadBeat()))
    val commands = master(Stream(ReadBeat()))

    /** Asks for no more commands. Those on their way still arrive. */
    val stopFetching = in(Bool())

    /** Some command is yet to be handed on. */
    val fetching = out(Bool())

    /** A burst is unanswered. */
    val waiting = out(Bool())
  }

  val dataBursts = new Bursts(Dma.pageBeats)
  dataBursts.io.extent << io.dataExtent
  dataBursts.io.cancel := False

  val commandBursts = new Bursts(commandBurst)
  commandBursts.io.extent << io.commandExtent
  commandBursts.io.cancel := io.stopFetching

  /** Commands asked for and not yet handed on. */
  val promised = Reg(UInt(log2Up(prefetchedCommands + 1) bits)).init(0)
  val asked = RegNext(
    Mux(commandBursts.io.burst.fire, commandBursts.io.burst.more.resize(log2Up(commandBurst)) +^ 1, U(0))
  ).init(0)
  promised := promised + asked - io.commands.fire.asUInt
  val hasRoom = asked === 0 && promised <= prefetchedCommands - commandBurst
  io.fetching := commandBursts.io.burst.valid || asked =/= 0 || promised =/= 0

  /** For each burst in flight, whether it holds commands. One ID keeps the answers in order. */
  val kinds = StreamFifo(Bool(), outstandingBursts)
  val offers = Seq(dataBursts.io.burst, commandBursts.io.burst.continueWhen(hasRoom))
  val chosen = StreamArbiterFactory().lowerFirst.noLock.on(offers).continueWhen(kinds.io.push.ready)
  kinds.io.push.valid := chosen.fire
  kinds.io.push.payload := !dataBursts.io.burst.valid
  val address = chosen.halfPipe()
  io.axi.ar.arbitrationFrom(address)
  address.payload.drive(io.axi.ar.payload)

  io.axi.r.ready := True
  val answer = io.axi.r.asFlow.m2sPipe(holdPayload = true)
  val beat = ReadBeat()
  beat.data := answer.data
  beat.failed := !answer.isOKAY()
  kinds.io.pop.ready := answer.valid && answer.last
  io.waiting := kinds.io.pop.valid

  io.data.valid := answer.valid && !kinds.io.pop.payload
  io.data.payload := beat

  val prefetched = StreamFifo(ReadBeat(), prefetchedCommands)
  prefetched.io.push.valid := answer.valid && kinds.io.pop.payload
  prefetched.io.push.payload := beat
  io.commands << prefetched.io.pop
}
