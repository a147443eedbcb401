package scotopic

import java.nio.file.{Files, Paths}
import scotopic.arithmetic.Family
import scotopic.core.{Datapath, Stages}
import spinal.core._

/** Writes DIRECTORY/Datapath.v and its timing.toml, at a width small enough for a solver to multiply. */
object GenerateNarrow {
  def main(args: Array[String]): Unit = {
    require(args.length == 2, "usage: GenerateNarrow WIDTH DIRECTORY")
    val stages = Stages(args(0).toInt)(Family.ultraScale)
    val directory = Files.createDirectories(Paths.get(args(1)))
    val spinal = SpinalConfig(
      targetDirectory = directory.toString,
      defaultConfigForClockDomains = ClockDomainConfig(resetKind = SYNC)
    )
    spinal.generateVerilog {
      val datapath = new Datapath(stages)
      datapath.clockDomain.clock.setName("aclk")
      datapath
    }
    val timing = stages.timing + ("width" -> stages.width)
    Files.writeString(directory.resolve("timing.toml"), timing.map { case (key, value) => s"$key = $value\n" }.mkString)
  }
}
