(class_specifier body: (_)) @class
