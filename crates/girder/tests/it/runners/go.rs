use super::Suite;

#[test]
fn go_runs_the_chosen_functions_with_their_subtests() {
    let suite = Suite::new(
        r#"
//- the shop/go.mod
module shop
go 1.18
//- the shop/shop.go
package shop
import "os"
func Ran(mark string) {
	file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	file.WriteString(mark + "\n")
}
func Chosen(mark string) { Ran(mark) }
//- the shop/shop_test.go
package shop
import "testing"
func TestAdd(t *testing.T) { Chosen("add") }
func TestAddTwo(t *testing.T) { Ran("add two") }
func TestReTestAdd(t *testing.T) { Ran("again") }
func TestCafé(t *testing.T) { Chosen("café") }
func TestRows(t *testing.T) {
	for _, name := range []string{`it's "a" [b]`, "c/d"} {
		t.Run(name, func(t *testing.T) { Chosen(name) })
	}
}
func ExampleChosen() {
	Chosen("example")
	// Output:
}
//- the shop/slow_test.go
//go:build slow && !windows

package shop
import "testing"
func TestSlow(t *testing.T) { Chosen("slow") }
//- the shop/pay/pay_test.go
package pay_test
import ("shop"; "testing")
func TestAdd(t *testing.T) { shop.Ran("pay add") }
func TestPay(t *testing.T) { shop.Chosen("pay") }
"#,
    );
    suite.check(&["Chosen"], &["add", "c/d", "café", "example", r#"it's "a" [b]"#, "pay", "slow"]);
}
