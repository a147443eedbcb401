import mill._
import mill.scalalib._
import mill.scalalib.scalafmt.ScalafmtModule

object spinal extends ScalaModule with ScalafmtModule {
  private val spinalVersion = "1.14.2"

  def scalaVersion = "2.13.16"
  def scalacOptions = Seq("-deprecation", "-feature", "-language:reflectiveCalls", "-Wunused:imports", "-Werror")
  def ivyDeps = Agg(
    mvn"com.github.spinalhdl::spinalhdl-core:$spinalVersion",
    mvn"com.github.spinalhdl::spinalhdl-lib:$spinalVersion",
    mvn"org.tomlj:tomlj:1.1.1"
  )
  def scalacPluginIvyDeps = Agg(mvn"com.github.spinalhdl::spinalhdl-idsl-plugin:$spinalVersion")
  def mainClass = Some("scotopic.Generate")

  // A block's tests stand beside it.
  private def isTest(file: PathRef) = file.path.last.endsWith("Test.scala")
  def everySourceFile = Task(super.allSourceFiles())
  def allSourceFiles = Task(everySourceFile().filterNot(isTest))

  object test extends ScalaTests with TestModule.Munit {
    def ivyDeps = Agg(mvn"org.scalameta::munit:1.1.1")
    def allSourceFiles = Task(everySourceFile().filter(isTest))
    def testSandboxWorkingDir = false
  }
}
