package scotopic.core

import spinal.core._

/** A line has one bit for each write in flight, and the oldest at the top. */
object WriteLine {
  def length(stages: Stages): Int = stages.macLatency - 1

  /** A `mac` enters at the bottom, and an addition here. */
  def addEntry(stages: Stages): Int = stages.macLatency - stages.addLatency

  /** The line one cycle on. With `adderTaken`, a `mac` is about to pass the additions' entry. */
  def advanced(stages: Stages, adderTaken: Bool)(line: Bits, fromMac: Bool, fromAdd: Bool): Bits = {
    val entry = addEntry(stages)
    val entering = Mux(adderTaken, line(entry - 1), fromAdd)
    line(length(stages) - 2 downto entry) ## entering ## line(entry - 2 downto 0) ## fromMac
  }
}
