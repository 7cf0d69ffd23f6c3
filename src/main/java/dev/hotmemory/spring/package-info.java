/** Spring AI adapters and Spring Boot auto-configuration. Both are optional dependencies. */
@NullMarked
package dev.hotmemory.spring;

import org.jspecify.annotations.NullMarked;
