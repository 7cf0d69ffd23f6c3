package dev.hotmemory;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.testing.SpyBackend;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;

class ArchitectureTest {
    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.hotmemory");

    /** From the top down. A room may use only those after it. */
    private static final List<List<String>> FLOORS = List.of(
            List.of("spring..", "langchain4j.."),
            List.of("chat.."),
            List.of(""),
            List.of("knowledge..", "lifecycle.."),
            List.of("ingest..", "recall.."),
            List.of("store.."),
            List.of("backend..", "model.."),
            List.of("value.."),
            List.of("internal.."),
            List.of("error.."));

    private static String[] packages(List<List<String>> floors) {
        return floors.stream()
                .flatMap(List::stream)
                .map(room -> room.isEmpty() ? "dev.hotmemory" : "dev.hotmemory." + room)
                .toArray(String[]::new);
    }

    @Test
    void arrowsGoDownOnly() {
        noClasses().should().resideOutsideOfPackages(packages(FLOORS)).check(LIBRARY);
        for (int floor = 1; floor < FLOORS.size(); floor++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(FLOORS.subList(floor, FLOORS.size())))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(FLOORS.subList(0, floor)))
                    .check(LIBRARY);
        }
        slices().matching("dev.hotmemory.(*)..").should().beFreeOfCycles().check(LIBRARY);
    }

    @Test
    void backendsKnowNothingOfEachOther() {
        slices().matching("dev.hotmemory.backend.(*)..")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(
                        DescribedPredicate.alwaysTrue(), JavaClass.Predicates.resideInAPackage("..backend.internal.."))
                .check(LIBRARY);
    }

    @Test
    void onlyTheStoreCallsABackend() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.hotmemory.store..", "dev.hotmemory.backend..")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "a backend's I/O",
                        call -> call.getTargetOwner().isAssignableTo(Backend.class)
                                && call.getTarget().getRawReturnType().isAssignableTo(Publisher.class)))
                .check(LIBRARY);
    }

    @Test
    void onlyAdaptersToBlockingInterfacesBlock() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.hotmemory.spring..", "dev.hotmemory.langchain4j..")
                .should()
                .callMethodWhere(target(nameMatching("block(First|Last|Optional)?|toIterable|sleep")))
                .check(LIBRARY);
    }

    /** Reactor's own operators pass the Reactive Streams TCK; a publisher of ours would have to. */
    @Test
    void everyPublisherIsMadeOfReactorsOperators() {
        noClasses()
                .should()
                .beAssignableTo(Publisher.class)
                .orShould()
                .beAssignableTo(Subscription.class)
                .check(LIBRARY);
    }

    @Test
    void theSpyForwardsEveryMethodOfTheSpi() {
        assertThat(SpyBackend.class)
                .hasDeclaredMethods(Arrays.stream(Backend.class.getDeclaredMethods())
                        .map(Method::getName)
                        .toArray(String[]::new));
    }
}
