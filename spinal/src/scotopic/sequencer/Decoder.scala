package scotopic.sequencer

import scotopic.core.Call
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._

/** The fields of a copy command. */
case class Copy(config: Config) extends Bundle {
  val from, to = Bits(Isa.space.width bits)

  /** The source core's bit, if the source is a core. */
  val sourceCore = Bits(config.cores bits)
  val cores = Bits(config.cores bits)
  val length = UInt(Isa.copy("length").width bits)
  val source, destination = UInt(Isa.beatIndexBits bits)

  def isFrom(space: String): Bool = from === Isa.space(space)
  def isTo(space: String): Bool = to === Isa.space(space)
}

/** A command, with the verdict on it. A run's cores stand in `copy.cores`. */
case class Command(config: Config) extends Bundle {
  val status = Bits(Isa.status.width bits)
  val isRun = Bool()
  val call = Call()
  val copy = Copy(config)

  /** The beats that a copy moves in DDR. */
  val extent = Extent()
}

/** Checks commands, in two stages. It hands on one in every second cycle at most. */
class Decoder(config: Config) extends Component {
  val io = new Bundle {
    val window = in(Window())
    val beats = slave(Stream(ReadBeat()))
    val commands = master(Stream(Command(config)))
    val busy = out(Bool())
  }

  private val sizes = Seq(
    "global" -> config.globalWords,
    "data" -> Isa.dataWords,
    "program" -> Isa.programRows,
    "modulus" -> Isa.modulusRows
  )

  val fetched = io.beats.m2sPipe(holdPayload = true)

  /** What can be told from the command alone. */
  case class Parsed() extends Bundle {
    val failed, isRun, isWellFormed = Bool()
    val call = Call()
    val copy = Copy(config)
    val sourceEnd, destinationEnd = UInt(Isa.beatIndexBits + 1 bits)
    val ddrFirst, ddrBeats = UInt(Isa.beatIndexBits bits)
  }

  val parse = new Area {
    private val word = fetched.data
    private def field(name: String) = Isa.copy(name).of(word)
    require(Isa.run("cores") == Isa.copy("cores"))

    val result = Parsed()
    val copy = result.copy
    result.failed := fetched.failed
    result.isRun := Isa.run.selectedBy(word)
    result.call := Call.of(Isa.run("call").of(word))
    copy.from := field("from")
    copy.to := field("to")
    copy.sourceCore := (0 until config.cores)
      .map(core => !result.isRun && copy.isFrom("data") && field("core") === core)
      .asBits()
    copy.cores := field("cores").resized
    copy.length := field("length").asUInt
    copy.source := field("source").asUInt
    copy.destination := field("destination").asUInt

    result.sourceEnd := copy.source +^ copy.length
    result.destinationEnd := copy.destination +^ copy.length
    result.ddrFirst := Mux(copy.isFrom("ddr"), copy.source, copy.destination)
    val wordBeats = Seq.tabulate(log2Up(config.beatsPerWord + 1))(identity).filter(BigInt(config.beatsPerWord).testBit)
    result.ddrBeats := Mux(copy.isTo("program"), copy.length, wordBeats.map(copy.length << _).reduce(_ +^ _)).resized

    val namesCores = copy.cores =/= 0 && !field("cores").dropLow(config.cores).orR
    val sourceFits = Mux(copy.isFrom("data"), copy.sourceCore =/= 0, field("core") === 0) &&
      (Seq("ddr", "global", "data").map(copy.isFrom).orR || (copy.isFrom("zero") && copy.source === 0))
    val destinationFits = Seq(
      (copy.isTo("ddr") || copy.isTo("global")) && field("cores") === 0 && copy.from =/= copy.to,
      (copy.isTo("data") || copy.isTo("modulus")) && namesCores && (copy.cores & copy.sourceCore) === 0,
      copy.isTo("program") && namesCores && (copy.isFrom("ddr") || copy.isFrom("zero"))
    ).orR
    result.isWellFormed := (Isa.copy.matches(word) && copy.length =/= 0 && sourceFits && destinationFits) ||
      (Isa.run.matches(word) && namesCores && Call.isLegal(Isa.run("call").of(word)))
  }
  val parsed = fetched.translateWith(parse.result).m2sPipe(holdPayload = true)

  val check = new Area {
    private val copy = parsed.copy
    val overruns = sizes.map { case (space, size) =>
      (copy.isFrom(space) && parsed.sourceEnd > size) || (copy.isTo(space) && parsed.destinationEnd > size)
    }.orR
    val leavesWindow =
      (copy.isFrom("ddr") || copy.isTo("ddr")) && (parsed.ddrFirst +^ parsed.ddrBeats) > io.window.beats

    val result = Command(config)
    result.status := Isa.status("done")
    when(!parsed.isRun && leavesWindow)(result.status := Isa.status("outside_window"))
    when(!parsed.isWellFormed || (!parsed.isRun && overruns))(result.status := Isa.status("bad_command"))
    when(parsed.failed)(result.status := Isa.status("bus_error"))
    result.isRun := parsed.isRun
    result.call := parsed.call
    result.copy := copy
    result.extent.first := io.window.base + parsed.ddrFirst
    result.extent.more := parsed.ddrBeats - 1
  }
  io.commands << parsed.translateWith(check.result).halfPipe()
  io.busy := fetched.valid || parsed.valid || io.commands.valid
}
