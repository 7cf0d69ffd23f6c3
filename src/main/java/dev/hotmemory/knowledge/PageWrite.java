package dev.hotmemory.knowledge;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The one way in which a page is written.
 *
 * @param keys those of the pages that it may change
 */
record PageWrite<T>(List<RecordKey> keys, long bytes, Function<Workspace, T> rule) implements Write<T> {
    static PageWrite<Page> create(Scope scope, String name, String content) {
        RecordKey key = Page.key(scope, name);
        Fact fact = Page.fact(name, content, null);
        return new PageWrite<>(
                List.of(key), Facts.bytes(fact), workspace -> store(workspace, free(workspace, key), fact));
    }

    static PageWrite<Page> update(Scope scope, String name, String content) {
        RecordKey key = Page.key(scope, name);
        Fact fact = Page.fact(name, content, null);
        return new PageWrite<>(List.of(key), Facts.bytes(fact), workspace -> {
            existing(workspace, key);
            return store(workspace, key, fact);
        });
    }

    static PageWrite<Page> refreshFrom(Scope scope, String name, String query) {
        RecordKey key = Page.key(scope, name);
        RefusedException.require(!Text.isBlank(query), "A page's query cannot be blank");
        return new PageWrite<>(
                List.of(key),
                query.length(),
                workspace -> store(
                        workspace, key, Page.fact(name, existing(workspace, key).content(), query)));
    }

    static PageWrite<Page> rename(Scope scope, String name, String newName) {
        RecordKey from = Page.key(scope, name);
        RecordKey to = Page.key(scope, newName);
        return new PageWrite<>(List.of(from, to), 0, workspace -> {
            Page page = existing(workspace, from);
            if (from.equals(to)) {
                return page;
            }
            workspace.delete(from);
            return store(workspace, free(workspace, to), Page.fact(newName, page.content(), page.query()));
        });
    }

    static PageWrite<Boolean> delete(Scope scope, String name) {
        RecordKey key = Page.key(scope, name);
        return new PageWrite<>(
                List.of(key), 0, workspace -> !workspace.delete(key).isEmpty());
    }

    /** Stores a writer's text, unless the page was changed or deleted while it was being written. */
    static PageWrite<Optional<Page>> refreshed(Page page, String content) {
        RecordKey key = RecordKey.of(page.id());
        Fact fact = Page.fact(page.name(), content, page.query());
        return new PageWrite<>(
                List.of(key),
                Facts.bytes(fact),
                workspace -> Optional.ofNullable(workspace.head(key))
                        .filter(head -> Page.of(head).equals(page))
                        .map(head -> store(workspace, key, fact)));
    }

    @Override
    public Scope scope() {
        return keys.get(0).scope();
    }

    @Override
    public List<RecordKey> claims() {
        return keys;
    }

    @Override
    public T plan(Workspace workspace) {
        return rule.apply(workspace);
    }

    /** Unlike a put, it compares exactly: in Markdown, case and spacing count. */
    private static Page store(Workspace workspace, RecordKey key, Fact fact) {
        MemoryRecord head = workspace.head(key);
        if (head != null
                && head.content().equals(fact.content())
                && head.payload().equals(fact.payload())) {
            workspace.repair(key);
            return Page.of(head);
        }
        MemoryRecord next = Revisions.fresh(key.at(head == null ? 1 : head.revision() + 1), fact, workspace.now());
        if (head == null) {
            workspace.put(next);
        } else {
            Revisions.append(workspace, head, next);
        }
        return Page.of(next);
    }

    private static Page existing(Workspace workspace, RecordKey key) {
        MemoryRecord head = workspace.head(key);
        if (head == null) {
            throw new RefusedException("The scope has no page of this name");
        }
        return Page.of(head);
    }

    private static RecordKey free(Workspace workspace, RecordKey key) {
        RefusedException.require(workspace.head(key) == null, "The scope already has a page of this name");
        return key;
    }
}
