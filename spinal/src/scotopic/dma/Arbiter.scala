package scotopic.dma

import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** Grants one port at a time, until `releases`: the commands' port first, if there is one, and else the next data port
  * that offers. Any data port waits equally long, since earlier jobs decide which of them a job starts on.
  */
class Arbiter(offers: Seq[Bool], releases: Bool) extends Area {
  val holds = RegInit(False)
  val port, lastData = Reg(UInt(log2Up(offers.size) bits)).init(0)

  private val (data, commands) = offers.splitAt(Isa.dataPorts)
  private def after(last: Int): UInt = {
    val order = (1 to data.size).map(step => (last + step) % data.size)
    order.init.foldRight(U(last, port.getWidth bits))((index, other) => Mux(data(index), U(index), other))
  }
  private val nextData = data.indices.init.foldRight(after(data.size - 1)) { (last, other) =>
    Mux(lastData === last, after(last), other)
  }
  private val forCommands = commands.headOption.getOrElse(False)

  when(!holds && offers.orR) {
    holds := True
    port := Mux(forCommands, U(offers.size - 1), nextData)
    when(!forCommands)(lastData := nextData)
  }
  when(releases)(holds := False)

  /** The granted port's one of these. */
  def of[T <: Data](values: Seq[T]): T = Turn.pick(port, values)
}
