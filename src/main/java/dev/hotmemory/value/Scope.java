package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where records live: one or more labels, such as a tenant and a user. A write names one exact scope. A read covers
 * the scope and all below it, by whole labels: {@code team} covers {@code team/ops} and not {@code teamx}.
 */
public final class Scope implements Comparable<Scope> {
    private final String path;

    private Scope(String path) {
        this.path = path;
    }

    /** Takes any non-blank labels. Throws {@link RefusedException} for none, a blank one, or over 1,024 bytes in all. */
    public static Scope of(String... labels) {
        return of(List.of(labels));
    }

    public static Scope of(List<String> labels) {
        RefusedException.require(!labels.isEmpty(), "A scope needs at least one label");
        var path = new StringJoiner("/");
        labels.forEach(label -> path.add(Names.storedLabel(label)));
        return new Scope(Limits.requireBytes(path.toString(), Limits.SCOPE_BYTES, "scope"));
    }

    /** The scope with this {@link #path()}. */
    public static Scope ofPath(String path) {
        RefusedException.require(isPath(path), "A scope's path is non-empty labels without dots, joined with slashes");
        return new Scope(path);
    }

    /** Those of the scopes that no other covers, in order. */
    public static List<Scope> outermost(Collection<Scope> scopes) {
        List<Scope> outermost = new ArrayList<>();
        for (Scope scope : new TreeSet<>(scopes)) {
            if (outermost.isEmpty() || !outermost.get(outermost.size() - 1).covers(scope)) {
                outermost.add(scope);
            }
        }
        return List.copyOf(outermost);
    }

    static boolean isPath(String path) {
        return !path.isEmpty()
                && !path.startsWith("/")
                && !path.endsWith("/")
                && !path.contains("//")
                && !path.contains(".");
    }

    /** The labels as the caller gave them. */
    public List<String> labels() {
        return Arrays.stream(path.split("/", -1)).map(Names::label).toList();
    }

    /** The stored form: the escaped labels, joined with slashes. */
    public String path() {
        return path;
    }

    /** The scope one label below this one. */
    public Scope child(String label) {
        return new Scope(Limits.requireBytes(path + "/" + Names.storedLabel(label), Limits.SCOPE_BYTES, "scope"));
    }

    /** The scope one label above this one, if there is one. */
    public Optional<Scope> parent() {
        int slash = path.lastIndexOf('/');
        return slash < 0 ? Optional.empty() : Optional.of(new Scope(path.substring(0, slash)));
    }

    /** The scope of the first label alone. */
    public Scope tenant() {
        int slash = path.indexOf('/');
        return slash < 0 ? this : new Scope(path.substring(0, slash));
    }

    /** Whether {@code other} is this scope or lies below it. */
    public boolean covers(Scope other) {
        return other.path.startsWith(path)
                && (other.path.length() == path.length() || other.path.charAt(path.length()) == '/');
    }

    /** Orders label by label, by code point, a scope before those below it. */
    @Override
    public int compareTo(Scope other) {
        return Text.CODE_POINT_ORDER.compare(path.replace('/', '\0'), other.path.replace('/', '\0'));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Scope scope && path.equals(scope.path);
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }

    @Override
    public String toString() {
        return path;
    }
}
