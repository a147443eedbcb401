package scotopic

import java.nio.file.{Files, Paths}
import scotopic.isa.Isa
import scotopic.registers.{Registers, Svd}
import spinal.core._

object Generate {
  def main(args: Array[String]): Unit = {
    val report = SpinalConfig(targetDirectory = "build").generateVerilog(new Registers(Isa.config("small")))
    Files.writeString(Paths.get("build/scotopic.svd"), Svd(report.toplevel.map))
  }
}
