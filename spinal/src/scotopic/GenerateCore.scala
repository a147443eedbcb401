package scotopic

import scotopic.arithmetic.Family
import scotopic.core.Core
import spinal.core._

/** Writes DIRECTORY/Core.v: one core for another design, with a synchronous reset. */
object GenerateCore {
  def main(args: Array[String]): Unit = {
    require(args.length == 2, "usage: GenerateCore WIDTH DIRECTORY")
    val clock = ClockDomainConfig(resetKind = SYNC)
    SpinalConfig(
      targetDirectory = args(1),
      defaultConfigForClockDomains = clock,
      headerWithRepoHash = false,
      withTimescale = false
    ).generateVerilog(new Core(args(0).toInt)(Family.ultraScale))
  }
}
