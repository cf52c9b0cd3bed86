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
        expect![[r#"
            2 class CartTest [1-10]
            3 constant CartTest.LIMIT [3-3]
            4 constructor CartTest.CartTest [4-4]
            5 method CartTest.add~1 [5-5]
            6 method CartTest.add~2 [6-6]
            7 class CartTest.Line [7-7]
            7 field CartTest.Line.name [7-7]
            9 method CartTest.adds [8-9] (test)
            9 method CartTest.adds.run [9-9]
        "#]],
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
        expect![[r#"
            A.java:8 put -> A.java Base.put~2
            A.java:9 put -> A.java A.put~1
            A.java:10 put -> A.java A.put~2
            A.java:11 put -> A.java Base.put~1
            A.java:12 put -> A.java A.put~3
            A.java:13 put ~> A.java A.put~1 | A.java A.put~2 | A.java Base.put~1
        "#]],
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
        expect![[r#"
            A.java:8 take ~> A.java Sink.take~1 | A.java Words.take~1
            A.java:9 take ~> A.java Sink.take~2 | A.java Words.take~2
        "#]],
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
        expect![[r#"
            app/Main.java:9 run -> app/Main.java Main.run
            app/Main.java:10 forEach external
            app/Main.java:10 run -> shop/Job.java Job.run
            app/Main.java:11 make -> shop/Job.java Job.make
            app/Main.java:11 run -> shop/Job.java Job.run
        "#]],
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
        expect![[r#"
            A.java:4 size -> A.java A.size
            A.java:4 run -> A.java A.run
        "#]],
    );
}

#[test]
fn a_variable_number_of_arguments_is_another_overload() {
    check(
        r#"
//- A.java
class A {
    static <T> void of(T one) {}
    static <T> void of(T... many) {}
    void run(String[] names, int[] counts) { of(names); of(counts); of(1, 2); }
}
"#,
        expect![[r#"
            A.java:4 of -> A.java A.of~2
            A.java:4 of -> A.java A.of~1
            A.java:4 of -> A.java A.of~2
        "#]],
    );
}

#[test]
fn an_outside_class_fits_itself_best_and_a_conditional_has_the_wider_type() {
    check(
        r#"
//- A.java
import java.io.*;
class B extends A {}
class A {
    void load(File file, String charset) {}
    void load(InputStream stream, String charset) {}
    void show(A any) {}
    void show(B special) {}
    void run(A a, B b) { load(new File("a"), null); show(b != null ? b : a); }
}
"#,
        expect![[r#"
A.java:8 load -> A.java A.load~1
A.java:8 File external
A.java:8 show -> A.java A.show~1
"#]],
    );
}

#[test]
fn the_jdk_s_own_hierarchy_and_results_choose_among_overloads() {
    check(
        r#"
//- A.java
import java.io.*;
import java.nio.file.Path;
class A {
    void open(InputStream bytes) {}
    void open(Reader text) {}
    void open(Path file) {}
    void run(File file) { open(new FileReader(file)); open(file.toPath()); }
}
"#,
        expect![[r#"
    A.java:7 open -> A.java A.open~2
    A.java:7 FileReader external
    A.java:7 open -> A.java A.open~3
    A.java:7 toPath external
"#]],
    );
}
