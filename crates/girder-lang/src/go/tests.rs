use expect_test::expect;

use crate::fixture::{check, check_outline, check_references};

#[test]
fn outline_names_methods_by_their_receiver() {
    check_outline(
        "cart_test.go",
        r#"
package shop
// Cart holds items.
type Cart struct {
	size, limit int
}
const (
	Small = iota
	Large
)
func (c *Cart) Total() int { return 0 }
func init() {}
func init() {}
func TestTotal(t *testing.T) { check := func() {} }
func Testify() {}
"#,
        expect![[r#"
            3 struct Cart [2-5]
            4 field Cart.size [4-4]
            4 field Cart.limit [4-4]
            7 constant Small [7-7]
            8 constant Large [8-8]
            10 method Cart.Total [10-10]
            11 function init~1 [11-11]
            12 function init~2 [12-12]
            13 function TestTotal [13-13] (test)
            13 function TestTotal.check [13-13]
            14 function Testify [14-14]
        "#]],
    );
}

#[test]
fn packages_are_found_by_path_and_named_by_themselves() {
    check(
        r#"
//- go.mod
module example.com/press
//- text-kit/trim.go
package tools
func Trim() {}
//- trim.go
package main
func Trim() {}
//- main.go
package main
import ("strings"; "example.com/press/text-kit")
func main() { Trim(); tools.Trim(); strings.Trim("", "") }
"#,
        expect![[r#"
            main.go:3 Trim -> trim.go Trim
            main.go:3 Trim -> text-kit/trim.go Trim
            main.go:3 Trim external
        "#]],
    );
}

#[test]
fn interfaces_are_implemented_by_having_their_methods() {
    check(
        r#"
//- a.go
package a
import "io"
type Carrier interface { Deliver(to string); Stop() }
type Engine struct{}
func (Engine) Stop() {}
type Van struct{ Engine }
func (*Van) Deliver(to string) {}
func (*Van) Write(data []byte) (int, error) { return 0, nil }
type Drone struct{}
func (Drone) Deliver(to string) {}
func run(c Carrier, w io.Writer, vans map[string][]*Van) {
	c.Deliver("")
	w.Write(nil)
	for _, van := range vans["north"] { van.Stop() }
	if drone, ok := c.(Drone); ok { drone.Deliver("") }
}
"#,
        expect![[r#"
            a.go:12 Deliver ~> a.go Carrier.Deliver | a.go Van.Deliver
            a.go:13 Write ~> a.go Van.Write
            a.go:14 Stop -> a.go Engine.Stop
            a.go:15 Deliver -> a.go Drone.Deliver
        "#]],
    );
}

#[test]
fn keys_are_fields_in_a_struct_and_values_in_a_map() {
    check_references(
        r#"
//- a.go
package a
const Size = 1
type Cart struct{ Size int }
var carts = map[int]Cart{Size: {Size: 2}}
"#,
        expect![[r#"
            a.go:4 Cart -> a.go Cart
            a.go:4 Size -> a.go Size
            a.go:4 Size -> a.go Cart.Size
        "#]],
    );
}

#[test]
fn a_build_tag_decides_between_variants() {
    check(
        r#"
//- clock_unix.go
//go:build linux || darwin
package a
func now() {}
//- clock_windows.go
package a
func now() {}
func tick() { now() }
//- main.go
package a
func run() { now() }
"#,
        expect![[r#"
            clock_windows.go:3 now -> clock_windows.go now
            main.go:2 now -> clock_unix.go now, or in another build clock_windows.go now
        "#]],
    );
}
