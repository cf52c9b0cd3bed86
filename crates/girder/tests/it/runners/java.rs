use super::Suite;

#[test]
fn an_inherited_test_is_named_under_each_concrete_class_in_its_own_module() {
    let suite = Suite::new(
        "
//- pom.xml
<project><modules><module>core</module></modules></project>
//- core/pom.xml
<project/>
//- core/src/test/java/shop/StoreTest.java
package shop;
public abstract class StoreTest { @Test void saves() {} }
//- core/src/test/java/shop/DiskTest.java
package shop;
class DiskTest extends StoreTest { @Nested class Empty extends StoreTest {} }
//- app/gradlew
//- app/web/build.gradle
//- app/web/src/test/java/web/CloudTest.java
package web;
class CloudTest extends shop.StoreTest {}
",
    );
    assert_eq!(
        suite.commands(&["saves"]),
        [
            "(cd ./app/web && ../gradlew test --tests web.CloudTest.saves)",
            "mvn test -pl core -am '-Dsurefire.failIfNoSpecifiedTests=false' \
             '-Dtest=shop.DiskTest#saves,shop.DiskTest$Empty#saves'"
        ]
    );
}
