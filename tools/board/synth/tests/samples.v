// Small designs with short and long paths. Their ports stand for registers.

module Addition #(parameter BITS = 256) (input [BITS-1:0] a, b, output [BITS-1:0] y);
  assign y = a + b;
endmodule

module OneAddition (input [255:0] a, b, output [255:0] y);
  Addition addition (a, b, y);
endmodule

module DoubleWidthAddition (input [511:0] a, b, output [511:0] y);
  Addition #(512) addition (a, b, y);
endmodule

// The longest path crosses the boundary between the two.
module TwoAdditions (input [255:0] a, b, c, output [255:0] y);
  wire [255:0] sum;
  (* keep_hierarchy *) OneAddition first (a, b, sum);
  (* keep_hierarchy *) OneAddition second ({sum[254:0], sum[255]}, c, y);
endmodule

module TwoPipelinedAdditions (input clock, input [255:0] a, b, c, output [255:0] y);
  wire [255:0] sum;
  reg [255:0] held;
  always @(posedge clock) held <= sum;
  (* keep_hierarchy *) OneAddition first (a, b, sum);
  (* keep_hierarchy *) OneAddition second ({held[254:0], held[255]}, c, y);
endmodule

module MultiplyAdd (input [25:0] a, input [16:0] b, input [42:0] c, output [43:0] y);
  assign y = a * b + c;
endmodule

module TwoProducts (input [11:0] a, b, c, output [35:0] y);
  wire [23:0] product = a * b;
  assign y = product * c;
endmodule

// Two DSPs in a cascade, with or without a register between them.
module Cascade #(parameter HELD = 0) (input clock, input [29:0] a, input [35:0] b, output [47:0] y);
  wire [47:0] below;
`define INPUTS_UNREGISTERED .AREG(0), .BREG(0), .CREG(0), .DREG(0), .ADREG(0), .MREG(0)
  DSP48E2 #(`INPUTS_UNREGISTERED, .PREG(HELD)) first (.CLK(clock), .A(a), .B(b[17:0]), .PCOUT(below));
  DSP48E2 #(`INPUTS_UNREGISTERED, .PREG(1)) second (.CLK(clock), .A(a), .B(b[35:18]), .PCIN(below), .P(y));
endmodule

module OpenCascade (input clock, input [29:0] a, input [35:0] b, output [47:0] y);
  Cascade cascade (clock, a, b, y);
endmodule

module HeldCascade (input clock, input [29:0] a, input [35:0] b, output [47:0] y);
  Cascade #(1) cascade (clock, a, b, y);
endmodule

module Samples (input clock, input [511:0] a, b, c, output [1455:0] y);
  (* keep_hierarchy *) OpenCascade open (clock, a[29:0], b[35:0], y[1407:1360]);
  (* keep_hierarchy *) HeldCascade held (clock, a[29:0], b[35:0], y[1455:1408]);
  (* keep_hierarchy *) DoubleWidthAddition wide (a, b, y[511:0]);
  (* keep_hierarchy *) TwoAdditions chained (a[255:0], b[255:0], c[255:0], y[767:512]);
  (* keep_hierarchy *) TwoPipelinedAdditions pipelined (clock, a[255:0], b[255:0], c[255:0], y[1023:768]);
  (* keep_hierarchy *) OneAddition single (a[255:0], b[255:0], y[1279:1024]);
  (* keep_hierarchy *) MultiplyAdd fused (a[25:0], b[16:0], c[42:0], y[1323:1280]);
  (* keep_hierarchy *) TwoProducts products (a[11:0], b[11:0], c[11:0], y[1359:1324]);
endmodule
