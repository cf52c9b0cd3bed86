use expect_test::expect;

use crate::fixture::{check, check_outline, check_references};

#[test]
fn outline_numbers_overloads() {
    check_outline(
        "CartTest.java",
        r#"
/** Holds items. */
class CartTest {
    static final int LIMIT = 3;
    CartTest() {}
    void add(int count) {}
    void add(String name) {}
    record Line(String name) {}
    @Test
    void adds() { new Runnable() { public void run() {} }; }
}
"#,
        expect![[""]],
    );
}

#[test]
fn the_most_specific_overload_wins_and_boxing_comes_second() {
    check(
        r#"
//- A.java
import java.util.*;
class Base { void put(Object any) {} void put(long number) {} }
class A extends Base {
    void put(Integer boxed) {}
    void put(Collection<String> all) {}
    void put(String first, Object... rest) {}
    void run(ArrayList<String> list, Integer boxed, Other other) {
        put(1);
        put(boxed);
        put(list);
        put("a");
        put("a", 1, 2);
        put(other);
    }
}
"#,
        expect![[""]],
    );
}

#[test]
fn an_override_matches_by_parameters_not_by_name() {
    check(
        r#"
//- A.java
interface Sink<T> { void take(T item); void take(int count); }
class Words implements Sink<String> {
    public void take(String item) {}
    public void take(int count) {}
}
class A {
    void run(Sink<String> sink) {
        sink.take("a");
        sink.take(2);
    }
}
"#,
        expect![[""]],
    );
}

#[test]
fn bare_names_reach_enclosing_classes_imports_and_lambdas() {
    check(
        r#"
//- shop/Job.java
package shop;
public class Job { public void run() {} public static Job make() { return null; } }
//- app/Main.java
package app;
import static shop.Job.make;
import java.util.List;
import shop.*;
class Main {
    void run() {}
    class Inner {
        void all(List<Job> jobs) {
            run();
            jobs.forEach(job -> job.run());
            make().run();
        }
    }
}
"#,
        expect![[""]],
    );
}

#[test]
fn fields_and_method_references_are_references() {
    check_references(
        r#"
//- A.java
class A {
    int size;
    void run() {}
    Runnable later(int other) { size = other; return this::run; }
}
"#,
        expect![[""]],
    );
}
