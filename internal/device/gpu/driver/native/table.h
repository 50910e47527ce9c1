// These macros turn a list of a library's functions into calls that Go can make.
// A list's entries are X(result, name, version suffix, (parameters), (arguments)).
#pragma once
#include <stddef.h>
#include <stdint.h>

#define UNPARENTHESISE(...) __VA_ARGS__
#define FIELD(result, name, suffix, parameters, arguments) result(*name) parameters;
#define SYMBOL(result, name, suffix, parameters, arguments) #name #suffix " "

// TABLE declares a struct of function pointers, and TypeSymbols(), their symbols in the same order.
#define TABLE(Type, LIST) \
	typedef struct { \
		LIST(FIELD) \
	} Type; \
	static inline const char *Type##Symbols(void) { return LIST(SYMBOL); }

// CALL defines call_name(table, arguments), since Go cannot call through a C pointer.
#define CALL(Type, result, name, suffix, parameters, arguments) \
	static inline result call_##name(const Type *table, UNPARENTHESISE parameters) { \
		return table->name arguments; \
	}

// CONSTANT defines k_NAME in an enum, from an entry X(NAME, value).
#define CONSTANT(name, value) k_##name = value,
