package scotopic.sequencer

import scotopic.core.Call
import scotopic.dma.ReadRow
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._

/** Checks commands, in two stages. It hands on one in every second cycle at most. */
class Decoder(config: Config) extends Component {
  val io = new Bundle {
    val window = in(Window())
    val beats = slave(Stream(ReadRow(1)))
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
    val ddrFirst = UInt(Isa.beatIndexBits bits)
    val ddrLast = UInt(Isa.beatIndexBits + 1 bits)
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
    copy.isFill := !result.isRun && field("fill").asBool
    private val Seq(length, source, destination) = Seq("length", "source", "destination").map(field(_).asUInt)
    copy.more := length - 1
    copy.source := source.resized
    copy.destination := destination.resized

    result.sourceEnd := source +^ length
    result.destinationEnd := destination +^ length
    result.ddrFirst := Mux(copy.isFrom("ddr"), source, destination)
    val wordBeats = Seq.tabulate(log2Up(config.beatsPerWord + 1))(identity).filter(BigInt(config.beatsPerWord).testBit)
    val ddrBeats = Mux(copy.isTo("program"), length, wordBeats.map(length << _).reduce(_ +^ _))
    result.ddrLast := (result.ddrFirst +^ ddrBeats) - 1

    val namesCores = copy.cores =/= 0 && !field("cores").dropLow(config.cores).orR
    val sourceFits = Mux(copy.isFrom("data"), copy.sourceCore =/= 0, field("core") === 0) &&
      (Seq("ddr", "global", "data").map(copy.isFrom).orR || (copy.isFrom("zero") && source === 0))
    val destinationFits = Seq(
      (copy.isTo("ddr") || copy.isTo("global")) && field("cores") === 0 && copy.from =/= copy.to,
      (copy.isTo("data") || copy.isTo("modulus")) && namesCores && (copy.cores & copy.sourceCore) === 0,
      copy.isTo("program") && namesCores && (copy.isFrom("ddr") || copy.isFrom("zero"))
    ).orR
    val fillFits = !copy.isFill || (copy.isFrom("ddr") && copy.isTo("data"))
    result.isWellFormed := (Isa.copy.matches(word) && length =/= 0 && sourceFits && destinationFits && fillFits) ||
      (Isa.run.matches(word) && namesCores && Call.isLegal(Isa.run("call").of(word)))
  }
  val parsed = fetched.translateWith(parse.result).m2sPipe(holdPayload = true)

  val check = new Area {
    private val copy = parsed.copy
    val overruns = sizes.map { case (space, size) =>
      (copy.isFrom(space) && parsed.sourceEnd > size) || (copy.isTo(space) && parsed.destinationEnd > size)
    }.orR
    val leavesWindow =
      (copy.isFrom("ddr") || copy.isTo("ddr")) && parsed.ddrLast >= io.window.beats

    val result = Command(config)
    result.status := Isa.status("done")
    when(!parsed.isRun && leavesWindow)(result.status := Isa.status("outside_window"))
    when(!parsed.isWellFormed || (!parsed.isRun && overruns))(result.status := Isa.status("bad_command"))
    when(parsed.failed)(result.status := Isa.status("bus_error"))
    result.isRun := parsed.isRun
    result.call := parsed.call
    result.copy := copy
    val isSoundCopy = !parsed.isRun && result.status === Isa.status("done")
    result.readsDdr := isSoundCopy && copy.isFrom("ddr")
    result.writesDdr := isSoundCopy && copy.isTo("ddr")
    result.span.first := io.window.base + parsed.ddrFirst
    result.span.last := io.window.base + parsed.ddrLast
  }
  io.commands << parsed.translateWith(check.result).halfPipe()
  io.busy := fetched.valid || parsed.valid || io.commands.valid
}
