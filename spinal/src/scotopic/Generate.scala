package scotopic

import java.nio.file.{Files, Paths}
import scotopic.isa.Isa
import scotopic.registers.Svd
import spinal.core._

/** Writes DIRECTORY/CONFIG/Fabric.v for each configuration in isa.toml, and DIRECTORY/scotopic.svd. */
object Generate {
  def main(args: Array[String]): Unit = {
    require(args.length == 1, "usage: Generate DIRECTORY")
    val directory = Paths.get(args.head)
    val descriptions = Isa.configNames.map { name =>
      val target = Files.createDirectories(directory.resolve(name))
      val spinal = SpinalConfig(targetDirectory = target.toString, headerWithRepoHash = false, withTimescale = false)
      Svd(spinal.generateVerilog(new Fabric(Isa.config(name))).toplevel.logic.registers.map)
    }
    require(descriptions.distinct.size == 1, "one firmware must serve every configuration")
    Files.writeString(directory.resolve("scotopic.svd"), descriptions.head)
  }
}
